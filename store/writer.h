/* Writing to a store, in transactions. After a failure the writer can only be freed. */
#pragma once

#include "store/entry.h"

typedef struct {
    db *db;
    gint64 last_id;
    gint64 earlier_ids; /* those that it found when it opened */
    gint64 last_change; /* see items.h */
    gint64 committed_change;
    char *put_words;
    record_words words;
    vocabulary *vocabulary;
} store_writer;

/* Creates the store if need be, and begins the first transaction. */
store_writer *store_writer_open(db_address address, db_limit limit, GError **error);

/* What has not been committed is undone. */
void store_writer_free(store_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_writer, store_writer_free)

bool store_writer_begin(store_writer *writer, GError **error);
bool store_writer_commit(store_writer *writer, GError **error);

/* Call it after the last commit, and report success only if it succeeds. */
bool store_writer_settle(store_writer *writer, GError **error);

/* Whether its address now stands for another store. This may be asked after a failure too. */
bool store_writer_is_replaced(const store_writer *writer);

store_entry store_writer_prepare(store_writer *writer, record *record);

/* A record's rows, which items.h publishes. `*id` is the record to replace, or 0 for a new one. */
bool store_writer_put(store_writer *writer, const store_entry *entry, gint64 *id, GError **error);
bool store_writer_drop(store_writer *writer, gint64 id, GError **error);

db_value store_bytes(const record *record);
