#include "ingest/crawl/revalidation.h"

#include "base/error.h"
#include "ingest/crawl/links.h"

#include <string.h>

enum { LONGEST_VALIDATOR = 500 };

static bool fetch(crawl_context *crawl, const site_request *request, site_response *response,
                  GError **error)
{
    if (!site_fetch(crawl->fetcher, request, response, error))
        return false;
    crawl->state->bytes_fetched += (gint64)response->cost;
    return true;
}

static bool archive(const crawl_context *crawl, const char *address, const site_response *response,
                    GError **error)
{
    if (warc_writer_add(crawl->archive,
                        &(warc_exchange){.url = address,
                                         .date = response->date,
                                         .ip_address = response->ip_address,
                                         .request = response->sent,
                                         .head = response->head,
                                         .body = response->body->str,
                                         .length = response->body->len,
                                         .is_truncated = response->is_too_large},
                        error))
        return true;
    g_prefix_error(error, "the archive: ");
    return false;
}

static bool needs_copy(const crawl_context *crawl, const store_address *known)
{
    return crawl->archive && known->stamp >= 0 && !(robots_of_address(known) & ROBOTS_NOARCHIVE);
}

/* An archive that was turned on later, or has been moved away, lacks the earlier answer. */
static bool check_archive(const crawl_context *crawl, const store_address *known,
                          const char *address, bool *is_enough, GError **error)
{
    if (!*is_enough || !needs_copy(crawl, known))
        return true;
    if (known->status == HTTP_OK)
        return warc_writer_has_copy(crawl->archive, address,
                                    (warc_version){known->etag, known->modified}, is_enough, error);
    *is_enough = known->digest == (gint64)traps_hash(crawl->site->archive);
    return true;
}

/* A 304 is not enough if it brings a new X-Robots-Tag, or if the archive has another version. */
static bool accept_not_modified(const crawl_context *crawl, const store_address *known,
                                const char *address, const site_response *response,
                                bool *is_accepted, GError **error)
{
    *is_accepted = !response->robots || response->robots == (known->robots & ROBOTS_ALL_BITS);
    g_autoptr(GError) fault = NULL;
    if (!*is_accepted || !needs_copy(crawl, known) || archive(crawl, address, response, &fault))
        return true;
    *is_accepted = false;
    if (g_error_matches(fault, SRUGATE_ERROR, ERROR_GONE))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

static bool is_same_refusal(crawl_context *crawl, const store_address *known,
                            const site_response *response)
{
    if (response->status != known->status || !status_is_redirect(known->status))
        return response->status == known->status;
    g_autoptr(arena) scratch = arena_new();
    const char *location = site_fetcher_header(crawl->fetcher, scratch, "Location");
    return g_str_equal(links_of_redirect(crawl, scratch, known->address, location), known->links);
}

/* An error or a redirect has no validators, so HEAD is used to see whether it is still there. */
bool revalidate(crawl_context *crawl, const store_address *known, bool is_enough,
                site_request request, site_response *response, bool *is_unchanged, GError **error)
{
    *is_unchanged = false;
    is_enough &= !crawl->state->is_full && known->status != 0;
    if (!check_archive(crawl, known, request.address, &is_enough, error))
        return false;
    site_request cheap = request;
    cheap.is_head = known->status != HTTP_OK;
    cheap.etag = known->etag;
    cheap.modified = known->modified;
    if (!is_enough || !(cheap.is_head || cheap.etag || cheap.modified))
        return fetch(crawl, &request, response, error);
    if (!fetch(crawl, &cheap, response, error))
        return false;
    if (cheap.is_head)
        *is_unchanged = is_same_refusal(crawl, known, response);
    else if (response->status != HTTP_NOT_MODIFIED)
        return true;
    else if (!accept_not_modified(crawl, known, request.address, response, is_unchanged, error))
        return false;
    return *is_unchanged || fetch(crawl, &request, response, error);
}

static const char *read_validator(const crawl_context *crawl, arena *arena, const char *name)
{
    const char *value = site_fetcher_header(crawl->fetcher, arena, name);
    for (const char *at = value; at && *at; at++)
        if (!g_ascii_isprint(*at))
            return NULL;
    return value && *value && strlen(value) <= LONGEST_VALIDATOR ? value : NULL;
}

/* An answer without a text has as its digest that of the archive that has kept it. */
void revalidation_remember(const crawl_context *crawl, arena *arena, const site_response *response,
                           store_address *address)
{
    bool is_found = response->status == HTTP_OK;
    address->status = response->status;
    address->etag = is_found ? read_validator(crawl, arena, "ETag") : NULL;
    address->modified = is_found ? read_validator(crawl, arena, "Last-Modified") : NULL;
    address->robots = response->robots | (crawl->site->keeps_text ? 0 : READ_WITHOUT_TEXT);
    address->stamp = 0;
    address->digest = !is_found && crawl->archive ? (gint64)traps_hash(crawl->site->archive) : 0;
    address->links = NULL;
}

bool revalidation_archive(const crawl_context *crawl, const char *address,
                          const site_response *response, GError **error)
{
    return !crawl->archive || response->failure || response->status == HTTP_NOT_MODIFIED ||
           g_str_has_prefix(response->sent, "HEAD ") || archive(crawl, address, response, error);
}
