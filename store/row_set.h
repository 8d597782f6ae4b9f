/* A set of record numbers that never changes. It is a list or a bitmap, whichever is smaller, so a
 * rare word is combined with a common one in a time that grows only with the rare one. It is a box,
 * as base/box_cache.h describes. */
#pragma once

#include "cql/semantics.h"
#include "store/id_sets.h"

typedef struct row_set row_set;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(row_set, g_atomic_rc_box_release)

static inline row_set *row_set_ref(const row_set *set)
{
    return g_atomic_rc_box_acquire((void *)set);
}

row_set *row_set_empty(void);

/* The numbers must ascend. Those that no record can have, from a damaged index, are left out. */
row_set *row_set_of(const gint64 *ids, size_t count);

/* Frees the set of id_sets.h. It gives NULL for NULL. */
row_set *row_set_take(GArray *ids);

/* Gives a new set of id_sets.h, or NULL for NULL. */
GArray *row_set_list(const row_set *set);

bool row_set_is_empty(const row_set *set);
size_t row_set_count(const row_set *set);

/* The set must not be empty. */
gint64 row_set_first(const row_set *set);

/* A number that both a set and a list have, by its index in each. */
typedef struct {
    guint32 in_set;
    guint32 in_ids;
} row_match;

/* It starts as zeros. */
typedef struct {
    size_t item;
    size_t passed; /* How many numbers come before that item. */
} row_set_cursor;

/* Finds the numbers that the set has, and returns how many they are. They must ascend, also from
 * one call with a cursor to the next. */
size_t row_set_match(const row_set *set, row_set_cursor *cursor, const gint64 *ids, size_t count,
                     row_match *matches);

/* Applies CQL_AND, CQL_OR or CQL_NOT, and releases both operands. It gives NULL if either is. */
row_set *row_set_combine(row_set *left, cql_operator op, row_set *right);
