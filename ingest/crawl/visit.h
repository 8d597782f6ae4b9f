/* Deals with one address from the queue: decides whether to ask for it, fetches it, reads it and
 * archives it. It does not use the store, which other writers can therefore use meanwhile. */
#pragma once

#include "ingest/crawl/crawl_context.h"

/* An address's `stamp` says how much of its body has been read. If the body was too large, it is
 * the limit of that time, below zero. */
enum { READ_NOTHING, READ_LINKS, READ_ALL, READ_FAILED };

typedef struct {
    arena *arena;
    store_address address; /* The visit brings it up to date. */
    bool is_past_limit;    /* It must stay in the queue, and nothing has been done. */
    bool has_links;        /* Its links are to be followed. */
    bool is_noindex;
    GBytes *document; /* It is set if there is a record to save. The caller frees it. */
    extraction found;
    const char *language;
} visit;

/* It fails only if the crawl must stop, as when the whole site is down. */
bool visit_run(crawl_context *crawl, visit *visit, GError **error);

/* Fetches robots.txt, whose last answer is in the address, and sets the crawl's rules. */
bool visit_robots(crawl_context *crawl, arena *arena, store_address *address, GError **error);
