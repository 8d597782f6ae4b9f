/* The numbers in titles, editions and volumes, however they are written. */
#pragma once

#include "base/arena.h"

/* The numbers in a text, in arabic figures and each with a space before it. */
const char *numerals_of(arena *arena, const char *text);

/* What one folded word adds to tell a part from the others: its numbers, or itself if it is a
 * letter. */
void numerals_append_marks(GString *out, const char *word);
