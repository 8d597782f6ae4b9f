/* Makes the tests for a clause's term: its words in all their forms, a number, an id or a date.
 * Each function gives NULL or false if it has set the builder's diagnostic. */
#pragma once

#include "cql/sql/condition.h"

typedef struct {
    arena *arena;
    condition_scope scope;
    diag **problem;
    size_t tests;
    size_t alternatives;   /* in the prox being read */
    size_t modified_words; /* with /stem or /fuzzy */
    size_t headings;
} condition_builder;

const condition *term_condition(condition_builder *self, const cql_match *match);

/* Gives the pattern for one part of the term, in all its spellings. */
bool term_pattern(condition_builder *self, const cql_match *match, const cql_word *part,
                  cql_pattern *pattern);

/* Counts one more test, and fails if the query has too many. */
bool term_count_test(condition_builder *self);
