/* The signs in a title that carry meaning, as in C♯, C++, −20 °C or β-blockers. Folding drops them
 * as punctuation, so they are spelt out first. That also makes "C#" the same as "C sharp". */
#pragma once

#include <stdbool.h>

/* Returns the title with its signs as English words, such as "plus" for each + of "C++". The caller
 * frees it. It may give NULL for a title that has no signs. */
char *signs_spell(const char *title);

/* Whether a folded word is one that signs_spell() writes for a sign, such as "sharp" or "beta". */
bool signs_is_sign_word(const char *word);

/* Whether two word lists have the same signs, each after the same letter. "C sharp and D" does not
 * agree with "C and D sharp". */
bool signs_agree(const char *a, const char *b);
