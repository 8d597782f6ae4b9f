/* Follows an origin's lists from page to page on another thread, while the caller stores the pages
 * that have come. Only so many pages may wait, which bounds the memory. */
#pragma once

#include "ingest/harvest/origin.h"
#include "ingest/harvest/request.h"

typedef struct page_reader page_reader;

/* Begins to read at that position, and goes on to the end of the origin's last part. */
page_reader *page_reader_new(const harvest_request *request, origin *origin, harvest_position from);

/* Waits for the request that is under way, and drops the pages that were not taken. */
void page_reader_free(page_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(page_reader, page_reader_free)

/* Waits for a page, and then up to `longest` for more, as long as more can come and there is room.
 * If the reading has failed, so does this, once the pages before the failure have been taken. Do
 * not call it after the last page. */
bool page_reader_wait(page_reader *reader, GTimeSpan longest, GError **error);

/* Gives the next page, or NULL if it has not come. */
harvest_page *page_reader_take(page_reader *reader);
