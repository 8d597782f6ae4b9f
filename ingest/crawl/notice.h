/* Recognises a page that has been replaced by a notice, such as "Down for repairs", which the site
 * sends with HTTP 200. Such a page must keep its record. */
#pragma once

#include "ingest/crawl/answer.h"

/* Says why the visited page is taken for a notice, or gives NULL. `before` is its address as it was
 * before the visit. Call it for each visit in turn, since it compares them. */
const char *notice_find(crawl_context *crawl, const store_address *before, const visit *self);
