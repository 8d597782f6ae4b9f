/* Sets of numbers, such as those of records. A set is a GArray of gint64, in ascending order. */
#pragma once

#include "cql/semantics.h"

GArray *ids_new(void);

/* Makes any array of gint64 a set, by sorting it and removing repeats, and returns it. */
GArray *ids_put_in_order(GArray *ids);

size_t ids_count_below(const gint64 *ids, size_t count, gint64 bound);

/* Lists the numbers of the bits that are set, and returns how many they are. */
size_t ids_of_bits(gint64 *ids, const guint64 *bits, size_t length);

/* Applies CQL_AND, CQL_OR or CQL_NOT, and returns the result's length. That must have room for
 * `left`, and with CQL_OR for both. */
size_t ids_merge(gint64 *result, const gint64 *left, size_t left_count, cql_operator op,
                 const gint64 *right, size_t right_count);

/* Does the same, and frees both operands. */
GArray *ids_combine(GArray *left, cql_operator op, GArray *right);

/* Writes numbers as an array for PostgreSQL, such as {1,5}. The caller frees the text. */
char *ids_as_array(const gint64 *ids, size_t count);

/* Compares two gint64. */
int compare_ids(const void *a, const void *b);

/* Makes a set of the lowest `count` of any different numbers, in the same array. */
GArray *ids_keep_lowest(GArray *ids, size_t count);
