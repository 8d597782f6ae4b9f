/* Reads what a site has answered for an address: a redirect, a sitemap, a style or a document. */
#pragma once

#include "ingest/crawl/crawl_context.h"
#include "store/crawling.h"

/* An address's `stamp` says how much of its body has been read. If the body was too large, it is
 * the limit of that time, below zero. */
enum { READ_NOTHING, READ_LINKS, READ_ALL, READ_FAILED };

typedef struct {
    arena *arena;
    store_address address; /* The visit brings it up to date. */
    bool is_past_limit;    /* It must stay in the queue, and nothing has been done. */
    bool has_links;        /* Its links are to be followed. */
    bool is_repeat;        /* Its text is that of an earlier page, apart from any digits. */
    bool is_noindex;
    GBytes *document; /* It is set if there is a record to save. The caller frees it. */
    extraction found;
    const char *language;
} visit;

/* Puts the fetcher's last response in the place of the address's former one. `wanted` says how much
 * of a document is to be read. */
void answer_read(crawl_context *crawl, visit *self, const site_response *response,
                 const site_request *request, gint64 wanted);
