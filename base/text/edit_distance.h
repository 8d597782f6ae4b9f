/* How far apart two texts are. */
#pragma once

#include <stddef.h>

/* The fewest bytes to add, drop, change or swap with a neighbour, if that is at most `most`;
 * otherwise `most` + 1. It takes time in proportion to the length times `most`. */
size_t edit_distance(const char *a, const char *b, size_t most);
