/* Copying tables from one database to another, of either engine, a row at a time. */
#pragma once

#include "store/store.h"

/* The tables that cannot be made again from the records, apart from `about`. */
typedef struct {
    const char *name;
    gint64 first_format;
} primary_table;

/* The list ends with a NULL name. */
extern const primary_table primary_tables[];

/* Adds the rows of a SELECT to a table. Columns are matched by name, and those that the SELECT
 * lacks are left NULL. */
bool copy_rows(db *from, const char *select, db *to, const char *table, GError **error);

/* Replaces the identity, the counters and the primary tables of a store that is open for writing.
 * The caller must then have its index rebuilt. `from` may be of format 1, which differs only in
 * what it lacks. */
bool copy_primary_tables(db *from, store *to, GError **error);

/* The register of URNs is no part of a store, but may be a table in its SQLite file. This fails
 * unless all of it can be read, and sets `*has_one` even then if the file lists it. */
bool has_urn_register(db *db, bool *has_one, GError **error);

/* If `from` has a register, this puts it in the place of any that `to` has. Both are in SQLite. */
bool copy_urn_register(db *from, db *to, GError **error);
