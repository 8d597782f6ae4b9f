/* A store: srugate's own database of records, in one SQLite file. docs/store.md gives its format.
 */
#pragma once

#include "records/record.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close_v2)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* The path in an address such as sqlite:books.db; NULL if it is not of that form. */
const char *store_path(const char *url);

/* The address of a new store in memory, which lasts while any connection to it does. */
char *store_temporary_url(void);
bool store_is_temporary(const char *path);

/* A connection is for one thread at a time. Messages do not name the path. */
sqlite3 *store_open_to_read(const char *path, GError **error);

/* Creates the store if need be, and begins a transaction that keeps other writers out. */
sqlite3 *store_open_to_write(const char *path, GError **error);
bool store_commit(sqlite3 *db, GError **error);

/* A number that tells this store from one that is later put in its place. */
gint64 store_identity(sqlite3 *db);

/* store_finish() resets a statement, and tells whether its steps worked. */
sqlite3_stmt *store_prepare(sqlite3 *db, const char *sql, GError **error);
bool store_finish(sqlite3_stmt *statement, GError **error);

/* For statements without parameters. store_number() gives 0 if there is no row. */
bool store_run(sqlite3 *db, const char *sql, GError **error);
gint64 store_number(sqlite3 *db, const char *sql);

/* Sets the error from the connection's last failure. The second is an expression that is false. */
void store_set_error(sqlite3 *db, GError **error);
#define store_fail(db, error) (store_set_error(db, error), false)

/* The record in a row that starts with these columns. The caller clears it. */
#define STORE_ORIGINAL "format, charset, data"
enum { STORE_ORIGINAL_COLUMNS = 3 };
record_original store_original(sqlite3_stmt *row);
