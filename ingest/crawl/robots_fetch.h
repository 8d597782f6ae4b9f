/* Asks a site for its robots.txt. */
#pragma once

#include "ingest/crawl/crawl_context.h"

/* The address has the last answer, and gets the new one. It sets the crawl's rules and its delay.
 */
bool robots_fetch(crawl_context *crawl, arena *arena, store_address *address, GError **error);
