/* Handing one harvest's items over to another, when both prove to be of the same origin. */
#pragma once

#include "store/items.h"

/* How identifiers have changed: each that began with `before` now begins with `after`. */
typedef struct {
    const char *before;
    const char *after;
} prefix_change;

const char *prefix_change_apply(arena *arena, prefix_change change, const char *identifier);

/* The items keep their names, and are pending until they are harvested again. A pending item counts
 * as absent, since its `run` is minus the number of the harvest that it came from. If `to` has the
 * identifier already, the item is deleted, unless the two records differ: then it stays with
 * `from`. */
bool transfer_items(store_writer *writer, gint64 from, gint64 to, prefix_change change,
                    GError **error);

bool transfer_is_pending(db *db, const item_key *key, bool *is_pending, GError **error);

/* Gives a pending record's item back to its former harvest, with its former identifier. */
bool transfer_undo(store_writer *writer, gint64 record, GError **error);
