/* Translates words, phrases and prox into patterns that match a store's folded text.
 *
 * A field's text is its tokens with a space between them, and VALUE_EDGE as a token before and
 * after each value: "_ bila nemoc _ white plague _". Anchors match at these edges, and a phrase
 * cannot run across one.
 *
 * A field may go on with repeats, which are values that it has already, in another form: without a
 * subtitle, say, or respelt. Two edges stand before them: "_ e mail __ email _". They are searched
 * like any value, but do not count again in ranking. */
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
 * CQL_AND, which stands for a prox or a sequence, needs both. */
typedef struct cql_phrases {
    cql_operator op;
    cql_phrase phrase;
    const struct cql_phrases *left;
    const struct cql_phrases *right;
} cql_phrases;

/* The full-text index finds candidate records by the `phrases`. Unless it is `decided`, `regex`
 * must then check each. */
typedef struct {
    const char *glob;  /* a GLOB for a token that must be there, for phrases that start with masks;
                          or NULL */
    const char *regex; /* matches tokens that each follow a space; NULL if nothing can match */
    bool decided;      /* every candidate matches */
    unsigned prox_depth;
    /* For a prox of two decided patterns that sets only a greatest distance, that distance; or 0.
     * The operands are the two sides of `phrases`. */
    unsigned within;
    bool is_ordered;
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

/* Makes the pattern for words that follow each other, each of which has a pattern of its own.
 * `whole` gives the anchors. */
bool cql_pattern_for_sequence(arena *arena, const cql_node *clause, const cql_pattern *words,
                              size_t count, const cql_word *whole, cql_pattern *pattern,
                              diag **problem);

/* Lets a sequence match wherever the text of `whole` stands, with or without spaces between its
 * letters. The text must have no masks. */
void cql_pattern_ignore_spaces(arena *arena, const cql_word *whole, cql_pattern *sequence);

/* Replaces `left` with the pattern for the prox `node`, whose operands are `left` and `right`. */
bool cql_pattern_near(arena *arena, const cql_node *node, const cql_proximity *proximity,
                      cql_pattern *left, const cql_pattern *right, diag **problem);
