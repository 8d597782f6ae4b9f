/* db_insert() for SQLite, in which starting and ending a statement takes as long as adding a short
 * row. So rows wait until there are enough for one statement, or until any other is run. */
#pragma once

#include "db/sqlite_connection.h"

void sqlite_insert(db *db, const char *target, const db_value *values, size_t count);

/* Stores all the rows that are waiting. */
void sqlite_store_rows(sqlite_connection *self);

/* Forgets them, and frees their statements. */
void sqlite_drop_rows(sqlite_connection *self);
