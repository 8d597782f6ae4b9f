/* Fetches XML from a harvest's URL. It obeys Retry-After, and after other faults that may be
 * temporary it tries again at growing intervals. */
#pragma once

#include "base/io/http_transfer.h"
#include "ingest/harvest/origin.h"

typedef struct {
    origin_options options;
    http_transfer transfer;
    long status;      /* That of the last reply; 0 if there was none. */
    bool has_retried; /* The last request had to be repeated after a fault. */
    char *reached;    /* The last reply's address, after redirects. */
    bool has_told_of_stray_text;
} xml_fetcher;

xml_fetcher *xml_fetcher_new(const origin_options *options);
void xml_fetcher_free(xml_fetcher *fetcher);

/* `query` is an OAI-PMH request to add to the address, or NULL for a feed. Redirects are followed
 * within its host. XML is returned even with HTTP 4xx, since repositories send their own errors
 * with such a status. */
xmlDoc *xml_fetcher_get(xml_fetcher *fetcher, const char *query, unsigned *repairs, GError **error);

/* Sets the error for a document that is not what was wanted, and returns false. */
bool xml_fetcher_refuse(const xml_fetcher *fetcher, const xmlDoc *document, const char *wanted,
                        GError **error);

/* Gives the configured address, without credentials or query. */
const char *xml_fetcher_public_url(const xml_fetcher *fetcher);

/* Gives the last reply's address, without credentials or query. */
const char *xml_fetcher_reached_url(const xml_fetcher *fetcher);
