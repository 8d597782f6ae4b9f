/* Finds the books that have a copy on the shelf. The index knows that only by the built-in rules,
 * and only from a book's own record. Otherwise the records are read. */
#pragma once

#include "store/searching.h"

/* Reads the books, and keeps those on the shelf. It takes over `books`, which may be NULL. */
GArray *shelf_keep_available(store *store, GArray *books, const holding_rule *map, GError **error);
