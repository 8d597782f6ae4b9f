/* What search.c shares with rank.c. */
#pragma once

#include "db/db.h"

/* Runs a SELECT whose one column is `id`, and gives the values as gint64, in ascending order. */
GArray *select_ids(db *db, sql_writer *sql, const char *select, GError **error);
