/* What becomes of the records of one file. They never touch a record that was harvested. */
#pragma once

#include "store/items.h"

typedef struct {
    store_writer *writer;
    db *db;
    /* The file has given every record after `earlier_rows`, and those in `revisited`. */
    gint64 earlier_rows;
    GHashTable *revisited;
} store_loading;

store_loading store_loading_new(store_writer *writer);
void store_loading_clear(store_loading *loading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(store_loading, store_loading_clear)

bool store_load(store_loading *loading, const store_entry *entry, store_outcome *outcome,
                GError **error);
