/* Writes regular expressions that find folded words in text that has not been folded, such as a
 * column of a library's own table. They use only what PCRE and PostgreSQL have in common.
 *
 * Folding has too many special cases for one expression to be both exact and quick, so there are
 * two. The "possible" expression misses no match, and the "certain" one gives no false match. Only
 * the few rows that are possible but not certain need to be folded and checked by srugate. */
#pragma once

#include "cql/sql/pattern.h"

typedef enum {
    HELD_AS_TEXT,
    HELD_AS_IDENTIFIER, /* which is searched in its normal spellings */
    HELD_AS_MARC,       /* in a record, with markup between the words */
} spelling_context;

/* Returns an expression that matches all text that may hold the phrases, or NULL if any text
 * may. */
const char *spelling_possible(arena *arena, const cql_phrases *phrases, spelling_context context);

/* Returns an expression that matches only text that surely holds the phrases, or NULL if there is
 * no such expression. `separator` divides the text into values, and may be NULL. */
const char *spelling_certain(arena *arena, const cql_phrases *phrases, const char *separator);
