/* A condition is a query translated into tests on a record's folded fields, date and id. The SQL
 * for stores and for tables is all written from it, so that a query means the same in each. */
#pragma once

#include "cql/local_indexes.h"
#include "cql/sql/bounds.h"
#include "cql/sql/pattern.h"
#include "cql/word_forms.h"

typedef enum {
    TEST_BOOLEAN,
    TEST_NOTHING,
    TEST_EVERYTHING,
    TEST_WORDS,      /* `pattern` is found in `fields`; with FIELD_KEYS, in that alone */
    TEST_VALUES,     /* one value of `fields` is within `bounds` */
    TEST_ID,         /* the record's id is `id` */
    TEST_ID_PATTERN, /* the record's id matches pattern.regex */
    TEST_ID_RANGE,   /* the record's id is within `bounds` */
    TEST_DATE,       /* the date's first day is in `first`, and its last day in `last` */
    TEST_HEADING,    /* the record is one of `records`, which are under a heading */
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
    bool is_of_shelf; /* the words are the token for AVAILABLE_ON_SHELF */
    GArray *records;  /* or NULL, where the query is only checked */
} condition;

enum { ANY_DAY = 99999999 };

/* Sets a TEST_HEADING's records, which must outlast it. It returns false for an unknown heading. */
typedef bool heading_records_fn(void *context, const char *heading, GArray **records);

/* Which fields a source can search, and whether it can search dates. */
typedef struct {
    cql_fields fields;
    bool has_date;
    bool has_facet_values; /* They cost no more to test than words, as in a store. */
    /* Only a store sets one of these. */
    const local_indexes *local_indexes;
    bool of_authorities;
    /* Without these, words are found only in their spellings. That is enough to check a query. */
    const word_forms *forms;
    /* Only a store with a thesaurus has these. */
    heading_records_fn *find_heading;
    void *heading_context;
} condition_scope;

#define WHOLE_RECORDS ((condition_scope){.fields = STANDARD_FIELDS, .has_date = true})

/* The scope of a store's bibliographic records, with those indexes or for NULL the default ones. */
condition_scope scope_of_books(const local_indexes *indexes);

#define SCOPE_OF_AUTHORITIES ((condition_scope){.fields = ALL_FIELDS, .of_authorities = true})

/* Gives the clause with the index that its name stands for in the scope, or with none. */
const cql_node *scope_resolve(arena *arena, condition_scope scope, const cql_node *clause);

/* Returns NULL and a diagnostic for a query that cannot be run within the scope. The result does
 * not point into the query. Sort keys are left to the caller. */
const condition *condition_of(arena *arena, const cql_query *query, condition_scope scope,
                              diag **problem);

const condition *condition_copy(arena *arena, condition test);

/* Tests for the pattern in those fields. */
const condition *condition_for_pattern(arena *arena, cql_fields fields, const cql_pattern *pattern);

/* Tests for a date whose first day is in `first`, and whose last day is in `last`. */
const condition *condition_for_days(arena *arena, date_span first, date_span last);

/* Tests for words in those fields. The only mask that `text` may have is one MASK_ANY at its end.
 * With `whole`, the text must be an entire value. */
const condition *condition_for_words(arena *arena, cql_fields fields, const char *text, bool whole);

/* Joins two conditions. If `left` is NULL it returns `right`, so that a loop can start from
 * NULL. */
const condition *condition_join(arena *arena, const condition *left, cql_operator op,
                                const condition *right);

/* Makes a condition on books into one on authority records. It points into the former. */
const condition *condition_for_authorities(arena *arena, const condition *of_books);

/* Returns the fields that the condition searches, and whether it tests the date. */
condition_scope condition_needs(const condition *condition);
