/* Compares a catalogue's records with the query that it was sent, and says which of the query's
 * features they cast doubt on. A doubt is only a reason for a control, since a catalogue may have
 * matched on something that its record does not show. */
#pragma once

#include "cql/features.h"
#include "records/record_filter.h"

typedef struct answer_check answer_check;

/* The query must outlive the check. */
answer_check *answer_check_new(const cql_node *query);
void answer_check_free(answer_check *check);

/* Tests a record, which the filter must have taken. */
void answer_check_add(answer_check *check, record *record, record_filter *filter);

typedef struct {
    const cql_node *clause; /* It lasts as long as the check. */
    const char *word;       /* The records have this word, but in other fields; or NULL. */
} doubted_index;

typedef struct {
    cql_features doubted; /* These are features other than indexes. */
    /* It has `or` if all the records would also have come from `and`, and ranges if they would all
     * have come from =. */
    cql_features inconclusive;
    cql_features contradicted; /* Some record, though perhaps only one, does not fit these. */
    GArray *indexes;           /* Of doubted_index. It belongs to the check. */
    size_t records;
} answer_doubts;

answer_doubts answer_check_doubts(answer_check *check);
