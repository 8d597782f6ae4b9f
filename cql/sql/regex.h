/* Regular expressions that look for folded words in text that has not been folded. They use only
 * what PCRE and PostgreSQL have in common.
 *
 * Folding has too many corners for one expression to be exact and quick. So there are two: one that
 * nothing escapes, and one that is never wrong. Between them lie few rows. */
#pragma once

#include "cql/sql/pattern.h"

typedef enum {
    HELD_AS_TEXT,
    HELD_AS_IDENTIFIER, /* which is searched in its normal spellings */
    HELD_AS_MARC,       /* in a record, with markup between the words */
} spelling_context;

/* Matches wherever the phrases may be. NULL if that could be anywhere. */
const char *spelling_possible(arena *arena, const cql_phrases *phrases, spelling_context context);

/* Matches only where they surely are, in text that `separator`, unless NULL, divides into values.
 * NULL if that cannot be told. */
const char *spelling_certain(arena *arena, const cql_phrases *phrases, const char *separator);
