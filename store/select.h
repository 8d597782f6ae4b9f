/* Statements that give or take many record numbers. */
#pragma once

#include "db/db.h"

/* Runs a SELECT whose one column is `id`, and gives the set of its values: see id_sets.h. */
GArray *select_ids(db *db, sql_writer *sql, const char *select, GError **error);

/* Starts `select`, whose last word is a column of record numbers, for the first STORE_FETCH_LIMIT
 * of the ids. */
void select_among(db *db, const char *select, const gint64 *ids, size_t count);

/* Does the same for a statement that has that text as its parameter ?1. */
void select_among_with(db *db, const char *select, const char *text, const gint64 *ids,
                       size_t count);
