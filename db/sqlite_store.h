/* What only a store in SQLite needs of its connection.
 *
 * At rest a store is one file with a rollback journal, which can be copied, and be read in a folder
 * that cannot be written. While it is written it has a -wal, so that searches go on. The last
 * connection to close takes it back to one file, and readers close theirs after each transaction
 * until then. */
#pragma once

#include "db/db.h"

/* Turns the -wal on, before a writer's transaction. Long reads give way to this and begin again. */
bool db_sqlite_use_wal(db *db, GError **error);

/* Between transactions: copies all that is committed into the file itself. It waits for the
 * transactions that read an earlier state, and holds up none. */
bool db_sqlite_checkpoint(db *db, GError **error);

/* Each gives a private copy of what the transaction sees, in a temporary file that goes when it is
 * closed; or NULL. The second has one table, without its indexes. */
db *db_sqlite_copy(db *db, GError **error);
db *db_sqlite_copy_table(db *db, const char *table, GError **error);

/* Writes a private copy into an empty file, with checksums. That renumbers rows which have no
 * key, so it runs the script on the copy afterwards. */
bool db_sqlite_save(db *copy, const char *path, const char *script, GError **error);

/* SQLite's own check of every table and index. */
bool db_sqlite_check(db *db, GError **error);

bool db_sqlite_has_checksums(db *db);

/* Whether another file has taken the place of the one that was opened. */
bool db_sqlite_is_replaced(db *db);
