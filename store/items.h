/* The items under which a store publishes its records. Most of items.c is declared in harvesting.h.
 */
#pragma once

#include "store/loading.h"
#include "store/record_rows.h"

/* Stores a record that has not been harvested, with its item. `id` is the number of the record to
 * replace, or 0. */
bool items_put_loaded(store *store, const indexed_record *indexed, gint64 id, GError **error);

/* Format 1 put authority and holdings records into the sets of books. This moves such a record's
 * item to its own set, and keeps its datestamp. */
bool items_correct_genre_set(store *store, const indexed_record *indexed, gint64 id,
                             GError **error);
