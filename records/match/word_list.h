/* Word lists, and tolerant ways to compare them. A word list is a string of folded words, each with
 * a space before it: "Salt-Marshes" becomes " salt marshes". */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Makes a word list of the text, which may be NULL. It leaves out the `stop_words`, which have
 * spaces between them. */
const char *word_list_of(arena *arena, const char *text, const char *stop_words);

/* How much two words may differ and still count as the same. Their first letters must be equal. */
typedef enum {
    AS_SPELT,
    OR_ABBREVIATED, /* "univ" is "university". The shorter needs three letters. */
    OR_MISSPELT,    /* "marshes" is "marshas". Both need six letters. */
    AS_FORENAME,    /* "j" is "jane", "chris" is "christopher", and "jon" is "jan". */
} word_tolerance;

/* Returns how many of the words of `a` are in `b`. */
size_t word_list_count_shared(const char *a, const char *b, word_tolerance tolerance);

/* `word` has no space before it, and ends at a space or at the end of its string. */
bool word_list_has(const char *words, const char *word, word_tolerance tolerance);

/* Whether every word of `part` is in `whole`, in any order. */
bool word_list_is_within(const char *part, const char *whole, word_tolerance tolerance);

size_t word_list_count(const char *words);

/* Whether a text's word of that number goes into its list. A comparison takes time in proportion to
 * the square of the number of words, so lists are cut. Past the limit only numbers are kept, since
 * "volume 2" may be all that tells two titles apart. */
static inline bool word_list_takes(size_t number, const char *word)
{
    enum { MAX_WORDS = 80 };
    return number <= MAX_WORDS || (g_ascii_isdigit(*word) && number <= 2 * MAX_WORDS);
}
