/* What a query asks of a record's folded fields, date and id. Stores and tables all start from it,
 * so that a query means the same in each. */
#pragma once

#include "cql/sql/bounds.h"
#include "cql/sql/pattern.h"

typedef enum {
    TEST_BOOLEAN,
    TEST_NOTHING,
    TEST_EVERYTHING,
    TEST_WORDS,      /* `pattern` is found in `fields` */
    TEST_VALUES,     /* one value of `fields` is within `bounds` */
    TEST_ID,         /* it is `id` */
    TEST_ID_PATTERN, /* it matches pattern.regex */
    TEST_ID_RANGE,   /* it is within `bounds` */
    TEST_DATE,       /* the date's first day is in `first`, and its last day in `last` */
} condition_kind;

typedef struct condition {
    condition_kind kind;
    cql_operator op; /* and, or, or not */
    const struct condition *left;
    const struct condition *right;
    cql_fields fields;
    cql_pattern pattern;
    cql_bound bounds[2];
    const char *id;
    date_span first;
    date_span last;
} condition;

enum { ANY_DAY = 99999999 };

/* What a source has to search in. */
typedef struct {
    cql_fields fields;
    bool has_date;
} condition_scope;

#define WHOLE_RECORDS ((condition_scope){~0U, true})

/* NULL, and a diagnostic, for what cannot be done. It does not point into the query, whose sort
 * keys are left to the caller. */
const condition *condition_of(arena *arena, const cql_query *query, condition_scope scope,
                              diag **problem);

/* `text` has no mask, unless it is one * at its end. With `whole`, it must be an entire value. */
const condition *condition_for_words(arena *arena, cql_fields fields, const char *text, bool whole);

/* A NULL `left` gives `right`, to start a row. */
const condition *condition_join(arena *arena, const condition *left, cql_operator op,
                                const condition *right);

/* What it looks at. */
condition_scope condition_needs(const condition *condition);
