/* Decides what becomes of a crawled document in the store: which record it is, and what that says.
 * docs/crawled-records.md has the rules.
 *
 * Each function works in the caller's open transaction. Repeating a call changes nothing. An
 * address must be spelt the same each time. */
#pragma once

#include "ingest/crawl/scope.h"
#include "ingest/describe/extraction.h"
#include "store/store.h"

typedef struct {
    gint64 harvest;              /* The id of its harvest_state, which must have been saved. */
    const char *const *subjects; /* Those of the config, ending in NULL; or NULL. */
    const site_scope *scope;
} crawled_site;

typedef struct {
    const char *address;
    GBytes *bytes;
    const extraction *found; /* With its content. Its arena is used for more. */
    const char *language;    /* The Content-Language of the response; or NULL. */
    bool is_text_closed;     /* Its record is to have no full text. */
} crawled_document;

typedef enum {
    CRAWLED_NEW,       /* It has a new record. */
    CRAWLED_CHANGED,   /* It has changed, moved or come back, and keeps its record. */
    CRAWLED_UNCHANGED, /* Its record stays as it is. */
    CRAWLED_COPY,      /* Its address has been added to the record of another copy. */
    CRAWLED_KEPT_OUT,  /* Someone has deleted its record, which is not made again. */
} crawled_outcome;

/* Gives the site's records its present subjects. Call it once in each crawl. A document that then
 * answers HTTP 304 needs no call. */
bool crawled_site_begin(store *store, const crawled_site *site, GError **error);

bool crawled_document_put(store *store, const crawled_site *site, const crawled_document *document,
                          crawled_outcome *outcome, GError **error);

/* The next three do nothing for an address without a record. Otherwise, if that is news, they add 1
 * to `*count`. Only crawled_document_put() undoes them, so the next request
 * for the address must not be conditional. */

/* The site says that there is no such document. */
bool crawled_document_gone(store *store, const char *address, size_t *count, GError **error);

/* The address redirects for good. `target` may be put before or after this call, or never. */
bool crawled_document_moved(store *store, const char *address, const char *target, size_t *count,
                            GError **error);

/* The document is no longer to be indexed, because of noindex, robots.txt or the config. */
bool crawled_document_withdraw(store *store, const crawled_site *site, const char *address,
                               size_t *count, GError **error);

/* Withdraws the documents that had gone before `exclude` came to match them. No crawl visits those.
 */
bool crawled_site_exclude_gone(store *store, const crawled_site *site, GError **error);

/* Withdraws all the documents of a site that has left the config. */
bool crawled_site_remove(store *store, gint64 harvest, GError **error);
