/* Lists and counts a table's hits. The database filters, orders, limits and counts as far as it
 * can. srugate tests the rows that the database cannot decide, and sorts by text, which needs ICU.
 */
#pragma once

#include "backends/sql/jobs.h"
#include "backends/table/layout.h"

/* Gives the job a new list of the hits' ids, which reaches at least as far as its fetch. */
bool table_list_hits(sql_job *job, db *db, const table_layout *layout, GError **error);

/* Gives the first statement that table_list_hits() would run, for people to read. The caller frees
 * it. */
char *table_show_search(const sql_search *search, const table_layout *layout);

/* Adds `count` of the listed rows to the job's batch, from its next position on. With `rechecks`,
 * it marks as outdated any row that is no longer a hit, or no longer sorts there. */
bool table_fetch_hits(sql_job *job, db *db, const table_layout *layout, size_t count, bool rechecks,
                      GError **error);
