/* Bringing a store's likeliest hits to the front, for the gateway to rank as it does any source's.
 */
#pragma once

#include "cql/keywords.h"
#include "db/db.h"

/* `ids` holds gint64s, of which the first `*ranked` have their places and the rest ascend. It gives
 * places to at least the first `needed`. The order is the same in however many steps it is made. */
bool store_rank(db *db, const keywords *wanted, GArray *ids, size_t needed, size_t *ranked,
                GError **error);
