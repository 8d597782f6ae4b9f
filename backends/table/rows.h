/* A table's rows as records. */
#pragma once

#include "backends/sql/jobs.h"
#include "backends/table/layout.h"

/* What to select for the functions below, after the id: the searched columns, with NULL for those
 * outside `scope`. */
const char *rows_select_searched(sql_writer *sql, const table_layout *layout,
                                 condition_scope scope);

/* The record that is searched in the present row, whose columns start at `first`. NULL if its MARC
 * cannot be read. */
record *rows_read_searched(db *db, const table_layout *layout, condition_scope scope, size_t first);

/* Adds a delivery for each id, and counts them against the job unless that is NULL. */
bool rows_deliver(db *db, const table_layout *layout, char *const *ids, size_t count, batch *batch,
                  sql_job *job, GError **error);

/* The test for being one of those rows. */
const char *rows_having_ids(sql_writer *sql, const table_layout *layout, char *const *ids,
                            size_t count);
