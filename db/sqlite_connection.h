/* The SQLite driver's connection, which sqlite.c shares with sqlite_file.c and sqlite_rows.c. It is
 * not for other folders. */
#pragma once

#include "db/driver.h"
#include "db/sqlite_vfs.h"

enum { LOCK_TIMEOUT_MS = 5000 };

typedef struct {
    db db;
    char *name; /* A full path, unless the database is temporary. */
    const sqlite_application *application;
    bool is_guarded; /* It is srugate's own file, and so has a `vfs` and a `guard` while open. */
    sqlite3 *handle; /* It is NULL while a reader has closed the file between transactions. */
    guarded_vfs *vfs;
    file_guard *guard;

    sqlite3_stmt *statement;
    bool has_stepped;
    bool is_kept;                /* The statement is in `prepared`. */
    GHashTable *prepared;        /* The statements that are kept for reuse, by their text. */
    struct sqlite_rows *waiting; /* A list with the rows for each target of db_insert(). */

    milliseconds lock_timeout;
    milliseconds waiting_since;
    unsigned data_version; /* That of the file when a lock was last refused. */
    milliseconds
        next_writer_check; /* When a reader next looks for a waiting writer; 0 for never. */
    bool has_given_way;    /* It has found one, and has stopped its transaction. */
} sqlite_connection;

/* Notes the failure of the last call on its handle. */
void sqlite_fail(sqlite_connection *self);

/* Sets a parameter, counted from 0. A text has that length, or ends with a NUL if that is -1. */
static inline void sqlite_bind(sqlite3_stmt *statement, size_t parameter, const db_value *value,
                               int text_length)
{
    int number = (int)parameter + 1;
    if (value->type == DB_IS_NUMBER)
        sqlite3_bind_int64(statement, number, value->number);
    else if (value->type == DB_IS_BYTES)
        sqlite3_bind_blob64(statement, number, value->bytes, value->length, SQLITE_STATIC);
    else
        sqlite3_bind_text(statement, number, value->bytes, text_length, SQLITE_STATIC);
}

/* Whether a long statement should stop now. */
bool sqlite_must_stop(sqlite_connection *self);

/* Runs a script for its result code, waiting for locks no longer than `timeout`. */
int sqlite_try(sqlite_connection *self, const char *script, milliseconds timeout);
