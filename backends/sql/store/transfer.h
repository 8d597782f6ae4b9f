/* Handing one harvest's items over to another, when both prove to be of the same origin. */
#pragma once

#include "backends/sql/store/writer.h"

/* How identifiers have changed: each that began with `before` now begins with `after`. */
typedef struct {
    const char *before;
    const char *after;
} prefix_change;

const char *prefix_change_apply(arena *arena, prefix_change change, const char *identifier);

/* The items keep their names, and count as absent until they are harvested again. One that `to` has
 * already is deleted. The store then forgets the harvest `from`. */
bool transfer_items(store_writer *writer, gint64 from, gint64 to, prefix_change change,
                    GError **error);
