/* The brackets at the end of a title. Most tell one item from another, as "[high voice]" does. Some
 * only say what a cataloguer or indexer may as well leave unsaid. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* These are folded words. */
typedef struct {
    const char *all;      /* but for an indexer's notes */
    const char *required; /* those that another title of the same item would have too */
} title_labels;

/* Also cuts off the last brackets if they hold an indexer's note, a medium or a language. */
title_labels title_labels_take(arena *arena, char *title, const char *small_words);

/* Each title comes with its folded words, since it may say the same without brackets. */
bool title_labels_conflict(const title_labels *a, const char *words_of_a, const title_labels *b,
                           const char *words_of_b);

/* Whether a title without its labels is all in brackets, as indexers give their translations. */
bool title_labels_is_translation(const char *title);
