/* Ties an SQLite store's write-ahead log to its file, for the guard in db/sqlite_logs.h.
 *
 * The rowid of the one row of `about` is the store's stamp. Each transaction sets a new stamp, of
 * which one half is a hash of the row as it was, and the other half is random. So a log names the
 * state of the file that it follows, and two copies of a store differ from their first change on.
 */
#pragma once

#include "db/db.h"

/* Sets the new stamp. Call it at the start of each transaction that writes through a log. */
bool stamp_transaction(db *db, GError **error);
