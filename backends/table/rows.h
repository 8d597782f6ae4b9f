/* Reads a table's rows as records. */
#pragma once

#include "backends/sql/jobs.h"
#include "backends/table/layout.h"

/* Gives the list of columns to select for rows_read_searched(). It has the searched columns, with
 * NULL in place of those outside `scope`. */
const char *rows_select_searched(sql_writer *sql, const table_layout *layout,
                                 condition_scope scope);

/* Reads the present row as a record to test. Its id is in column 0, and its searched columns start
 * at `first`. It gives NULL if the row's MARC cannot be read. */
record *rows_read_searched(db *db, const table_layout *layout, condition_scope scope, size_t first);

/* Adds a record or a fault for each id. Unless `job` is NULL, they count against its memory limit.
 */
bool rows_fetch(db *db, const table_layout *layout, char *const *ids, size_t count, batch *batch,
                sql_job *job, GError **error);

/* Gives a predicate that holds for the rows with those ids. */
const char *rows_having_ids(sql_writer *sql, const table_layout *layout, char *const *ids,
                            size_t count);
