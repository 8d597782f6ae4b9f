/* Putting a store's hits in order. `ids` holds gint64s, and starts in ascending order. */
#pragma once

#include "backends/sql/db/db.h"
#include "cql/keywords.h"
#include "records/sorting.h"

/* Brings the likeliest to the front, for the gateway to rank as it does those of any source. */
bool store_rank(db *db, const keywords *wanted, GArray *ids, GError **error);

/* Also removes those that the order leaves out. A diagnostic is not an error of the store's. */
bool store_sort(db *db, const sort_order *order, GArray *ids, diag **problem, GError **error);
