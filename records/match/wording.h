/* Words as they are compared: folded, and without what cataloguers vary. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* The folded words of a text, each with a space before it, except those in `noise`. */
const char *wording_of(arena *arena, const char *text, const char *noise);

typedef enum {
    AS_SPELT,
    OR_ABBREVIATED, /* a word also counts as one that it begins */
    OR_MISSPELT,    /* or as one that is a letter off, if it is long enough for that to be a slip */
    AS_FORENAME,    /* or as its initial, a short form, or one that is a letter off */
} leniency;

/* These take such words. The first gives how many of `a`'s are in `b`. */
size_t wording_shared(const char *a, const char *b, leniency leniency);
bool wording_has(const char *words, const char *word, leniency leniency);
bool wording_is_within(const char *part, const char *whole, leniency leniency);
size_t wording_count(const char *words);
