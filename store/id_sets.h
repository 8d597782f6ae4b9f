/* Sets of numbers, such as those of records. A set is a GArray of gint64, in ascending order. */
#pragma once

#include "cql/semantics.h"

GArray *ids_new(void);

/* Makes any array of gint64 a set, by sorting it and removing repeats, and returns it. */
GArray *ids_put_in_order(GArray *ids);

size_t ids_count_below(const GArray *ids, gint64 bound);

/* Applies CQL_AND, CQL_OR or CQL_NOT, and frees both operands. It gives NULL if `right` is NULL. */
GArray *ids_combine(GArray *left, cql_operator op, GArray *right);

/* Writes numbers as an array for PostgreSQL, such as {1,5}. The caller frees the text. */
char *ids_as_array(const gint64 *ids, size_t count);

/* Compares two gint64. */
int compare_ids(const void *a, const void *b);
