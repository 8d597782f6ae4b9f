/* Reads the numbers in titles, editions and volumes, however they are written: "2", "II", "second"
 * and "二" are one number. */
#pragma once

#include "base/arena.h"

/* Returns the numbers in a text as a word list in arabic figures: "Vol. II, no. 03" gives
 * " 2 3". */
const char *numerals_of(arena *arena, const char *text);

/* Appends whatever in one folded word can tell a part of a work from the other parts. That is its
 * numbers, or the word itself if it is a single letter or names a Chinese volume. */
void numerals_append_designators(GString *out, const char *word);
