/* The signs in a title that carry meaning, as in C♯, C++, −20 °C or β-blockers. Folding drops them
 * as punctuation, so they are spelt out first. That also makes "C#" the same as "C sharp". */
#pragma once

#include <stdbool.h>

/* The title with its signs as English words. The caller frees it. */
char *signs_spell(const char *title);

/* These take the folded words of such titles. */
bool signs_is_one(const char *word);
/* Whether both have the same signs, each after the same letter. */
bool signs_agree(const char *a, const char *b);
