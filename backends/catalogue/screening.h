/* Reads the records of a batch in a task. It marks those that do not pass a filter, and compares
 * the first few with the query that the catalogue was sent. */
#pragma once

#include "backends/catalogue/answer_check.h"
#include "backends/catalogue/sample.h"
#include "backends/source.h"

typedef struct {
    cql_query *sent;
    const condition *filter; /* It is NULL, or in the arena of `sent`. */
    bool checks;
    size_t max_record;            /* A larger record is not read. */
    const holding_rule *holdings; /* It is needed only until screening_start() returns. */
    catalogue_sample sample;      /* The records may improve it. */
} screening_spec;

typedef struct {
    batch *batch;        /* Its records may be taken. Its `problem` is set if the filter failed. */
    answer_check *check; /* It is NULL unless `checks` was set. */
    catalogue_sample sample;
} screening_result;

/* The result lasts only until this returns. */
typedef void screening_fn(void *context, const screening_result *result);

typedef struct screening screening;

/* Takes over the batch's records. It calls `done` later, unless it is cancelled. */
screening *screening_start(const cursor *owner, screening_spec spec, const batch *batch,
                           screening_fn *done, void *context);
void screening_cancel(screening *screening);
