/* Asks for an address in such a way that the site sends no body if nothing has changed. */
#pragma once

#include "ingest/crawl/crawl_context.h"
#include "store/crawling.h"

/* `known` has the last answer. With `is_enough`, what was read of it then would still do. If the
 * answer is the same, this sets `*is_unchanged`. It fails only if the crawl must stop. */
bool revalidate(crawl_context *crawl, const store_address *known, bool is_enough,
                site_request request, site_response *response, bool *is_unchanged, GError **error);

/* Notes the status and the validators of the last response in the address. */
void revalidation_remember(const crawl_context *crawl, arena *arena, const site_response *response,
                           store_address *address);

/* Adds the response to the archive, if there is one and the response is whole. A 304 has been
 * added by revalidate(). */
bool revalidation_archive(const crawl_context *crawl, const char *address,
                          const site_response *response, GError **error);
