/* Words, phrases and prox as patterns over a store's folded text.
 *
 * A field's text is its tokens with a space between them, and VALUE_EDGE as a token before and
 * after each value: "_ bila nemoc _ white plague _". The edges anchor, and keep a phrase within
 * one value. */
#pragma once

#include "cql/meaning.h"

#define VALUE_EDGE "_"

#define TOO_COSTLY_TO_MATCH "the masks or prox are too costly to match"

typedef struct {
    const char **tokens; /* folded, and then NULL */
    size_t count;
    bool at_start;
    bool at_end;
    bool spanning; /* masks may run from one token into the next */
} cql_phrase;

/* The phrases of a pattern: one, either of two, or for prox both. */
typedef struct cql_phrases {
    cql_operator op;
    cql_phrase phrase;
    const struct cql_phrases *left;
    const struct cql_phrases *right;
} cql_phrases;

/* The full-text index finds candidates. Where it cannot decide alone, an expression does. */
typedef struct {
    const char *candidates; /* an FTS5 query; NULL if the index is no help */
    const char *glob;       /* failing that, a GLOB for a token that must be there; or NULL */
    const char *regex;      /* matches a row of " token"s; NULL if nothing can match */
    bool decided;           /* every candidate matches */
    unsigned prox_depth;
    const cql_phrases *phrases;
} cql_pattern;

/* With `whole`, the unit must be an entire value, and masks run across words. */
bool cql_pattern_for_unit(arena *arena, const cql_node *clause, const cql_word *unit, bool whole,
                          cql_pattern *pattern, diag **problem);

/* For a record's id, which is not folded. It has only a regex. */
bool cql_pattern_for_id(arena *arena, const cql_node *clause, const cql_word *unit,
                        cql_pattern *pattern, diag **problem);

cql_pattern cql_pattern_either(arena *arena, const cql_pattern *a, const cql_pattern *b);

/* `left` becomes the pattern for the prox `node`. */
bool cql_pattern_near(arena *arena, const cql_node *node, const cql_proximity *proximity,
                      cql_pattern *left, const cql_pattern *right, diag **problem);
