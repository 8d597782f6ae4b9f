/* Listing and counting a table's hits. The database filters, orders, limits and counts as far as it
 * can. srugate judges the rows that it cannot decide, and sorts by text, which needs ICU. */
#pragma once

#include "backends/sql/jobs.h"
#include "backends/table/layout.h"

/* Gives the job a new listing, of strings, that reaches at least as far as its fetch. */
bool table_list_hits(sql_job *job, db *db, const table_layout *layout, GError **error);

/* The first statement of that, for people. The caller frees it. */
char *table_show_search(const sql_search *search, const table_layout *layout);

/* Adds `count` of the listed rows to the job's batch, from its next position on. With `checks`,
 * those are marked that no longer belong there. */
bool table_deliver_hits(sql_job *job, db *db, const table_layout *layout, size_t count, bool checks,
                        GError **error);
