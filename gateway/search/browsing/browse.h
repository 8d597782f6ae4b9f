/* Scans the sources of a database for one page of whole headings, such as authors or titles. Unlike
 * searcher_scan(), it can go on from a position of its own in each source. */
#pragma once

#include "gateway/search/browsing/heading_list.h"
#include "gateway/search/searcher.h"

/* It must last until the browse has ended, with all that it points to. */
typedef struct {
    const database_settings *database;
    const char *caller;
    const char *index; /* Its name in CQL. */
    heading_page_spec page;
    const heading_position *positions; /* It has one for each of the database's sources. */
} browse_request;

/* `reports` has a source_report for each source. Both last only during the call. */
typedef void browse_fn(void *context, const heading_page *page, const GPtrArray *reports);

/* Calls `done` later, unless it is cancelled. Returns NULL and a diagnostic if a term cannot be
 * put into a query. */
pending_search *browse_begin(searcher *searcher, const browse_request *request, browse_fn *done,
                             void *context, diag **problem);
