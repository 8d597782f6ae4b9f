/* Translates words, phrases and prox into patterns that match a store's folded text.
 *
 * A field's text is its tokens with a space between them, and VALUE_EDGE as a token before and
 * after each value: "_ bila nemoc _ white plague _". Anchors match at these edges, and a phrase
 * cannot run across one. */
#pragma once

#include "cql/semantics.h"

#define VALUE_EDGE "_"

#define TOO_COSTLY_TO_MATCH "the masks or prox are too costly to match"

typedef struct {
    const char **tokens; /* are folded, and end with NULL */
    size_t count;
    bool at_start;
    bool at_end;
    bool spanning; /* masks may run from one token into the next */
} cql_phrase;

/* The phrases of a pattern, as a tree. CQL_CLAUSE is one phrase, CQL_OR needs either side, and
 * CQL_AND, which stands for a prox, needs both. */
typedef struct cql_phrases {
    cql_operator op;
    cql_phrase phrase;
    const struct cql_phrases *left;
    const struct cql_phrases *right;
} cql_phrases;

/* The full-text index finds candidate records. Unless it is `decided`, `regex` must then check
 * each. */
typedef struct {
    const char *candidates; /* an FTS5 query; NULL if the index is no help */
    /* without `candidates`, a GLOB for a token that must be there; or NULL */
    const char *glob;
    const char *regex; /* matches tokens that each follow a space; NULL if nothing can match */
    bool decided;      /* every candidate matches */
    unsigned prox_depth;
    const cql_phrases *phrases;
} cql_pattern;

/* Makes the pattern for one part of a term. With `whole`, the part must be an entire value, and its
 * masks may run across words. */
bool cql_pattern_for_part(arena *arena, const cql_node *clause, const cql_word *part, bool whole,
                          cql_pattern *pattern, diag **problem);

/* Makes the pattern for a record's id, which is not folded. Only its `regex` is set. */
bool cql_pattern_for_id(arena *arena, const cql_node *clause, const cql_word *part,
                        cql_pattern *pattern, diag **problem);

cql_pattern cql_pattern_either(arena *arena, const cql_pattern *a, const cql_pattern *b);

/* Replaces `left` with the pattern for the prox `node`, whose operands are `left` and `right`. */
bool cql_pattern_near(arena *arena, const cql_node *node, const cql_proximity *proximity,
                      cql_pattern *left, const cql_pattern *right, diag **problem);
