/* Sets of numbers, such as those of records. A set is a GArray of gint64, in ascending order. */
#pragma once

#include "base/compare.h"

GArray *ids_new(void);

/* Makes any array of gint64 a set, by sorting it and removing repeats, and returns it. */
GArray *ids_put_in_order(GArray *ids);

/* Keeps an array that gets the same numbers again and again from growing far beyond their set.
 * `*different` starts at 0, and belongs to the array. */
void ids_limit_repeats(GArray *ids, size_t *different);

size_t ids_count_below(const gint64 *ids, size_t count, gint64 bound);

/* Lists the numbers of the bits that are set, and returns how many they are. */
size_t ids_of_bits(gint64 *ids, const guint64 *bits, size_t length);

/* Writes numbers as an array for PostgreSQL, such as {1,5}. The caller frees the text. */
char *ids_as_array(const gint64 *ids, size_t count);

/* Gives a new set with the lowest `count` of any different numbers. */
GArray *ids_lowest(const GArray *ids, size_t count);
