/* What sqlite.c shares with sqlite_store.c. */
#pragma once

#include "db/driver.h"
#include "db/sqlite_vfs.h"

enum { LOCK_PATIENCE = 5000 }; /* ms */

typedef struct {
    db db;
    char *name;
    bool is_guarded;
    sqlite3 *handle;  /* NULL while a store's reader has let go of the file */
    guarded_vfs *vfs; /* these two are for a store in a file */
    file_guard *guard;
    sqlite3_stmt *statement;
    bool has_stepped;
    bool is_kept;         /* the statement is among these */
    GHashTable *prepared; /* a store's, by their text */

    milliseconds patience; /* for a lock */
    milliseconds waiting_since;
    milliseconds next_look; /* for a writer to give way to; 0 for never */
    bool has_given_way;
} sqlite_connection;

/* Notes the failure of the last call on its handle. */
void sqlite_fail(sqlite_connection *self);

/* Whether a long statement should stop now. */
bool sqlite_must_stop(sqlite_connection *self);

/* Runs a script for its result code, waiting for locks no longer than `patience`. */
int sqlite_try(sqlite_connection *self, const char *script, milliseconds patience);
