/* What search.c shares with the other files of this folder. */
#pragma once

#include "db/db.h"

/* Runs a SELECT whose one column is `id`, and gives the set of its values: see id_sets.h. */
GArray *select_ids(db *db, sql_writer *sql, const char *select, GError **error);

/* Starts `select`, whose last word is a column of record numbers, for the first STORE_FETCH_LIMIT
 * of the ids. */
void select_among(db *db, const char *select, const gint64 *ids, size_t count);
