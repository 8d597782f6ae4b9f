/* XML from one configured address, with patience: it waits as told, and backs off after faults. */
#pragma once

#include "base/io/http_transfer.h"
#include "ingest/harvest/origin.h"

typedef struct {
    origin_options options;
    http_transfer transfer;
    long status;      /* of the last reply; 0 if there was none */
    bool has_retried; /* for that reply */
    char *reached;    /* its address, after redirects */
} web;

web *web_new(const origin_options *options);
void web_free(web *web);

/* `query` is added to the address, unless it is NULL. Redirects are followed within its host. XML
 * is returned even with HTTP 4xx, since repositories send their own errors so. */
xmlDoc *web_get(web *web, const char *query, unsigned *repairs, GError **error);

/* For a document that is not what was wanted. Returns false. */
bool web_refuse(const web *web, const xmlDoc *document, const char *wanted, GError **error);

/* The configured address, and that of the last reply, without credentials or query. */
const char *web_public_url(const web *web);
const char *web_reached_url(const web *web);
