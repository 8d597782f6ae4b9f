/* What the steps of one running crawl share. */
#pragma once

#include "ingest/archive/warc_writer.h"
#include "ingest/crawl/crawl_report.h"
#include "ingest/crawl/robots.h"
#include "ingest/crawl/scope.h"
#include "ingest/crawl/site_fetcher.h"
#include "ingest/crawl/traps.h"
#include "ingest/describe/extraction.h"
#include "ingest/describe/robots_tag.h"
#include "store/crawling.h"

/* An image or a style has this depth, or more if a style needs it. A link to it from a page gives
 * it a lesser depth, and so makes it a page. */
enum { REQUISITE_DEPTH = 1000000 };

enum { MOST_REDIRECTS = 10 };

/* The latest pages with records, as far back as they have the same text. */
typedef struct {
    guint64 hash;
    gint64 former_digest; /* The digest that the last of them had before. */
    size_t count;
} alike_pages;

typedef struct {
    arena *arena;
    const site_settings *site;
    site_scope scope;
    store *store;
    harvest_state *state;
    site_fetcher *fetcher;
    robots_file *robots;
    extraction_process *extractor;
    warc_writer *archive; /* It may be NULL. */
    trap_detector *traps;
    crawl_report report;
    size_t sitemaps;     /* How many have been asked for. */
    gint64 start_digest; /* That of the start page's text, in this run and before it. */
    gint64 former_start_digest;
    alike_pages alike;
    const char *start_fault; /* Why the start page could not be read; or NULL. */
} crawl_context;

static inline bool address_is_page(const store_address *address)
{
    return address->kind == ADDRESS_CONTENT && address->depth < REQUISITE_DEPTH;
}

static inline bool address_is_start(const store_address *address)
{
    return address_is_page(address) && address->depth == 0;
}

static inline bool status_is_redirect(gint64 status)
{
    return status >= HTTP_MOVED && status <= HTTP_PERMANENT_REDIRECT && status != HTTP_NOT_MODIFIED;
}

/* An address's `robots` has the bits from its headers, and above them those from its meta tags.
 * One more says that it was read for a site whose texts are not kept. */
enum { ROBOTS_META_SHIFT = 8, READ_WITHOUT_TEXT = 1 << 16 };

static inline unsigned robots_of_address(const store_address *address)
{
    return (address->robots | address->robots >> ROBOTS_META_SHIFT) & ROBOTS_ALL_BITS;
}
