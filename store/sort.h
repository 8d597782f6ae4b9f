/* Putting a store's hits in a sort order. */
#pragma once

#include "db/db.h"
#include "records/sorting.h"

/* `ids` holds gint64s, and loses those that the order leaves out. A diagnostic is not an error of
 * the store's. */
bool store_sort(db *db, const sort_order *order, GArray *ids, diag **problem, GError **error);
