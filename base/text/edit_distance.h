/* Measures how many typos lie between two texts. */
#pragma once

#include <stddef.h>

/* Returns the fewest bytes to add, drop, change or swap with a neighbour; or `most` + 1, if that is
 * more than `most`. It takes time in proportion to the length times `most`. */
size_t edit_distance(const char *a, const char *b, size_t most);
