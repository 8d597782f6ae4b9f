/* Making a store's index anew from its records, and the settings that the index depends on. */
#pragma once

#include "store/store.h"

/* Gives a value of the table `settings`, in the arena, or "" if there is none; or NULL on failure.
 */
const char *setting_read(db *db, arena *arena, const char *name, GError **error);
bool setting_write(db *db, const char *name, const char *value, GError **error);
#define SETTING_ID_FIELD "id-field"

/* Sets the handle's rules for indexing, at the start of a writer's first transaction. It rebuilds
 * the index if `must_rebuild`, or if `wanted` is neither NULL nor what the store has. */
bool index_prepare(store *store, const local_indexes *wanted, bool must_rebuild, GError **error);

/* At the start of a later transaction: takes the new rules, if another writer has rebuilt the index
 * in between. */
bool index_follow_rebuild(store *store, GError **error);

/* A stored record, whose `record` is NULL if its bytes cannot be parsed. */
typedef struct {
    gint64 number;
    record *record;
    const char *own_id; /* What its row has; or NULL. */
    date_span date;     /* What its row has; or zeros. */
} stored_record;

/* Calls `visit` for each record in turn, between statements, and shows the progress under that
 * label. It fails if a record's bytes are damaged. */
typedef bool stored_record_fn(store *store, const stored_record *stored, GError **error);
bool for_each_stored_record(store *store, const char *label, stored_record_fn *visit,
                            GError **error);
