/* The items under which a store publishes its records. Most of items.c is declared in store.h. */
#pragma once

#include "store/record_rows.h"

/* Stores a record that has not been harvested, with its item. `id` is the number of the record to
 * replace, or 0. */
bool items_put_loaded(store *store, const indexed_record *indexed, gint64 id, GError **error);
