/* Sends a crawl's requests. It waits for its turn at the host, obeys Retry-After, and tries again
 * after a fault that may be temporary. It follows no redirect. */
#pragma once

#include "backends/harvest_settings.h"
#include "base/io/http_transfer.h"
#include "ingest/crawl/host_queue.h"

typedef struct {
    const char *address;
    const char *etag; /* It may be NULL, as may `modified`. */
    const char *modified;
    bool is_head;
    size_t most;      /* How many bytes of the body are read, once it is decompressed. */
    bool wants_start; /* Those bytes are wanted even if the body is known to be longer. */
    bool skips_media; /* The body of a large picture, sound or film is not wanted. */
} site_request;

/* What it points to lasts until the next request. */
typedef struct {
    long status;         /* It is 0 if there is a failure. */
    const char *failure; /* Why there is no answer; or NULL. */
    bool is_too_large;   /* The body has more than `most` bytes. */
    bool is_skipped;
    const GString *body;
    size_t cost;      /* The bytes that count against the crawl's limit. */
    const char *type; /* Its Content-Type; or "". */
    unsigned robots;  /* What its X-Robots-Tag forbids. See robots_tag.h. */
    gint64 date;      /* When the request was sent. */
    const char *sent; /* The request's head, if the site has an archive. */
    const char *head;
    const char *ip_address; /* It may be NULL. */
} site_response;

typedef struct {
    const harvest_settings *settings;
    const atomic_bool *cancelled;
    char *agent;
    milliseconds crawl_delay; /* The caller sets it from robots.txt. */
    gint64 not_before;        /* The timestamp at which the last Retry-After ends; or 0. */

    /* The rest is private. */
    host_queue *host;
    http_transfer transfer;
    GString *sent;
    GString *head;
    const site_request *request;
    site_response *response;
} site_fetcher;

/* `admin_email` may be NULL. */
site_fetcher *site_fetcher_new(const harvest_settings *settings, const char *admin_email,
                               const atomic_bool *cancelled);
void site_fetcher_free(site_fetcher *fetcher);

/* It fails only if the crawl must stop: see host_queue_enter(). */
bool site_fetch(site_fetcher *fetcher, const site_request *request, site_response *response,
                GError **error);

/* Gives a header of the last response; or NULL. */
const char *site_fetcher_header(const site_fetcher *fetcher, arena *arena, const char *name);

/* Whether the server has failed to answer, as opposed to saying that there is no such document. */
bool site_response_is_fault(const site_response *response);

/* Gives its failure or its status in words. */
const char *site_response_describe(arena *arena, const site_response *response);
