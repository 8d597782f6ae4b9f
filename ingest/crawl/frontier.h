/* Adds the addresses that a crawl finds to its queue in the store, in the open transaction.
 *
 * A page's priority grows with its depth, and with the number of addresses of its shape that were
 * found before it. So a part of the site that makes addresses without end waits for the rest. */
#pragma once

#include "ingest/crawl/crawl_context.h"
#include "store/crawling.h"

typedef struct frontier frontier;
frontier *frontier_new(crawl_context *crawl);
void frontier_free(frontier *frontier);

/* Queues the start page, /sitemap.xml, and the sitemaps that robots.txt names. */
bool frontier_add_start(frontier *frontier, GError **error);

/* Queues what the address links or redirects to. `is_repeat` says that its text is not new. */
bool frontier_add_links(frontier *frontier, const store_address *from, bool is_repeat,
                        GError **error);
