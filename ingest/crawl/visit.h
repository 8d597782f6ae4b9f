/* Deals with one address from the queue: decides whether to ask for it, fetches it, reads it and
 * archives it. It does not use the store, which other writers can therefore use meanwhile. */
#pragma once

#include "ingest/crawl/answer.h"
#include "store/crawling.h"

/* It fails only if the crawl must stop, as when the whole site is down. */
bool visit_run(crawl_context *crawl, visit *visit, GError **error);
