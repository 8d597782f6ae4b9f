/* Reads positions of a named set, and makes as many records as fit into one reply: that of a
 * Present, or of a Search that carries records. */
#pragma once

#include "gateway/frontends/z3950/operation.h"

typedef struct {
    size_t start;
    size_t count;
} z_range;

/* The operation's databases must be those of the set. */
typedef struct {
    named_set *set;
    const z_range *ranges; /* They lie within the count that was announced. */
    size_t range_count;
    bool is_for_one_record; /* That record may exceed the preferred size of a message. */

    /* Each of these may be NULL. */
    const Odr_oid *syntax;
    const Z_ElementSetNames *element_sets;
    const Z_RecordComposition *composition;
} retrieval_request;

/* These are the parts of the reply. */
typedef struct {
    Z_Records *records; /* the records or a diagnostic; or NULL if none was asked for */
    Odr_int count;
    Odr_int next_position;
    Z_PresentStatus status;
    Z_OtherInformation *shortfall; /* or NULL */
} retrieved_records;

typedef void retrieved_fn(z_operation *operation, const retrieved_records *retrieved);

/* The ranges must last as long as the operation. `done` may be called before this returns. */
void retrieval_begin(z_operation *operation, const retrieval_request *request, retrieved_fn *done);
