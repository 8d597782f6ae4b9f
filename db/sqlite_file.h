/* What can be done with an SQLite file of srugate's own as a whole: its write-ahead log, copies and
 * checks.
 *
 * At rest it is one file with a rollback journal, which can be copied, and can be read in a folder
 * that cannot be written. While it is being written it has a -wal, so that searches go on. The last
 * connection to close removes the -wal, and readers help by closing theirs after each transaction
 * that has used one. */
#pragma once

#include "db/db.h"

/* Turns the -wal on, before a writer's transaction. Long reads give way to this and begin again. */
bool db_sqlite_use_wal(db *db, GError **error);

/* Between transactions: copies all that is committed into the file itself. It waits for the
 * transactions that read an earlier state, and holds up none. */
bool db_sqlite_checkpoint(db *db, GError **error);

/* Gives a private copy of what the transaction sees, in a temporary file that goes when it is
 * closed; or NULL. */
db *db_sqlite_copy(db *db, GError **error);

/* Gives such a copy of one table, without its indexes. */
db *db_sqlite_copy_table(db *db, const char *table, GError **error);

/* Writes a private copy into an empty file, with checksums. Making room for those renumbers the
 * rows that have no primary key, so the caller has a script run on the copy after that, and before
 * it is written. */
bool db_sqlite_save(db *copy, const char *path, const struct sqlite_application *application,
                    const char *script, GError **error);

/* Runs SQLite's own check of every table and index. */
bool db_sqlite_check(db *db, GError **error);

bool db_sqlite_has_checksums(db *db);

/* Whether another file has taken the place of the one that was opened. */
bool db_sqlite_is_replaced(db *db);
