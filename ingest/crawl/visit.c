#include "ingest/crawl/visit.h"

#include "base/error.h"
#include "base/text/web_address.h"
#include "ingest/crawl/notice.h"
#include "ingest/crawl/revalidation.h"
#include "ingest/crawl/sitemap.h"

enum { MOST_SITEMAPS = 1000 };
/* Images, redirects and errors are no documents, but must not go on without end either. */
enum { REQUESTS_PER_DOCUMENT = 20, SPARE_REQUESTS = 2000 };

/* /sitemap.xml is asked for although nothing names it, so its faults are not reported. */
static void skip(crawl_context *crawl, const visit *self, skip_reason reason, const char *why)
{
    const store_address *address = &self->address;
    if (address->kind != ADDRESS_SITEMAP || address->depth > 0 || reason == SKIP_TOO_LARGE)
        report_skip(&crawl->report, reason, address->address, "%s", why);
    if (address_is_start(address))
        crawl->start_fault = arena_strdup(crawl->arena, why);
}

/* ---- Asking ---- */

/* A fault of one address must not stop the crawl, but a site that is down must. Its address then
 * stays in the queue. */
static bool check_site_is_up(crawl_context *crawl, visit *self, const site_response *response,
                             GError **error)
{
    const char *fault = site_response_describe(self->arena, response);
    if (address_is_start(&self->address))
        return error_fail(error, "%s", fault);
    const char *start = crawl->site->url;
    site_response probe = {0};
    if (robots_allow(crawl->robots, web_address_path(start)) &&
        !site_fetch(crawl->fetcher, &(site_request){.address = start, .is_head = true}, &probe,
                    error))
        return false;
    if (site_response_is_fault(&probe) && probe.status != HTTP_NOT_IMPLEMENTED)
        return error_fail(error, "%s", site_response_describe(self->arena, &probe));
    skip(crawl, self, SKIP_FAILED, fault);
    return true;
}

static bool is_missing(gint64 status)
{
    return status == HTTP_NOT_FOUND || status == HTTP_GONE;
}

/* Draws the conclusions from the address's answer, whether that is new or has been confirmed. */
static void conclude(crawl_context *crawl, visit *self, bool is_unchanged)
{
    store_address *address = &self->address;
    if (address->status == HTTP_MOVED || address->status == HTTP_PERMANENT_REDIRECT)
        address->loss = LOSS_MOVED;
    if (is_missing(address->status)) {
        address->loss = LOSS_GONE;
        if (!address->is_recorded)
            skip(crawl, self, SKIP_MISSING,
                 arena_printf(self->arena, "it answers with HTTP %d", (int)address->status));
    }
    if (address->status != HTTP_OK)
        return;
    if (address->stamp < 0)
        skip(crawl, self, SKIP_TOO_LARGE,
             arena_printf(self->arena, "it is longer than %" G_GINT64_FORMAT " bytes%s",
                          -address->stamp,
                          address->kind == ADDRESS_CONTENT ? " (document-size:)" : ""));
    if (is_unchanged && address->stamp == READ_FAILED)
        skip(crawl, self, SKIP_UNREADABLE, "it could not be read before, and has not changed");
    self->is_noindex = robots_of_address(address) & ROBOTS_NOINDEX;
    crawl->report.unchanged += is_unchanged && address->is_recorded && !address->loss;
    crawl->state->documents_found += address_is_page(address);
    self->is_repeat =
        address->digest && traps_note_page(crawl->traps, web_address_path(address->address),
                                           address->digest, address->series);
}

/* Whether what was read of the address before would do, if it has not changed. */
static bool is_enough_read(const crawl_context *crawl, const store_address *address, gint64 wanted,
                           size_t most)
{
    if (address->is_recorded && crawl->site->keeps_text != !(address->robots & READ_WITHOUT_TEXT))
        return false;
    return address->status != HTTP_OK || address->stamp >= wanted ||
           address->stamp == -(gint64)most;
}

/* Whether it says what has become of a document. After any other, such as 403, that stays as it
 * was. */
static bool is_clear(const site_response *response)
{
    return response->status == HTTP_OK || is_missing(response->status) ||
           status_is_redirect(response->status);
}

/* Keeps the response, unless the site forbids that. A page that does so closes its earlier copies.
 */
static bool archive(crawl_context *crawl, const store_address *address,
                    const site_response *response, GError **error)
{
    unsigned forbidden = robots_of_address(address);
    if (!((forbidden | response->robots) & ROBOTS_NOARCHIVE))
        return revalidation_archive(crawl, address->address, response, error);
    if (!crawl->archive || address->status != HTTP_OK || !(forbidden & ROBOTS_NOARCHIVE) ||
        warc_writer_add_noarchive(crawl->archive, address->address, response->date, error))
        return true;
    g_prefix_error(error, "the archive: ");
    return false;
}

static bool accept_answer(crawl_context *crawl, visit *self, const site_response *response,
                          bool is_unchanged, GError **error)
{
    if (!archive(crawl, &self->address, response, error))
        return false;
    if (site_response_is_fault(response))
        return check_site_is_up(crawl, self, response, error);
    if (is_clear(response) || (is_unchanged && self->address.status == HTTP_OK))
        conclude(crawl, self, is_unchanged);
    else
        skip(crawl, self, SKIP_FAILED, site_response_describe(self->arena, response));
    return true;
}

static bool ask(crawl_context *crawl, visit *self, gint64 wanted, GError **error)
{
    store_address *address = &self->address;
    const store_address before = *address;
    bool is_sitemap = address->kind == ADDRESS_SITEMAP;
    site_request request = {.address = address->address,
                            .most = is_sitemap ? SITEMAP_MOST_BYTES : crawl->site->document_size,
                            .skips_media = !crawl->archive};
    site_response response;
    bool is_unchanged;
    if (!revalidate(crawl, address, is_enough_read(crawl, address, wanted, request.most), request,
                    &response, &is_unchanged, error))
        return false;
    crawl->state->requests++;
    crawl->sitemaps += is_sitemap;
    if (!is_unchanged &&
        (is_clear(&response) || (address->status != HTTP_OK && !site_response_is_fault(&response))))
        answer_read(crawl, self, &response, &request, wanted);
    if (*crawl->fetcher->cancelled)
        return error_fail(error, "it has been cancelled");
    const char *notice = notice_find(crawl, &before, self);
    if (!notice)
        return accept_answer(crawl, self, &response, is_unchanged, error);
    *address = before;
    g_clear_pointer(&self->document, g_bytes_unref);
    skip(crawl, self, SKIP_FAILED, notice);
    return true;
}

/* ---- Deciding ---- */

/* The start page is read for its links, whatever the patterns say. */
static bool is_wanted(crawl_context *crawl, visit *self, const char *path)
{
    const store_address *address = &self->address;
    if (address->kind == ADDRESS_CONTENT && !address_is_start(address) &&
        (scope_excludes(&crawl->scope, path) ||
         (address_is_page(address) && !scope_includes(&crawl->scope, path))))
        return false;
    if (robots_allow(crawl->robots, path))
        return true;
    skip(crawl, self, SKIP_FORBIDDEN, "robots.txt forbids it");
    return false;
}

/* A document that has a record is checked even if newer ones have pushed it too deep. */
static bool is_out_of_reach(crawl_context *crawl, visit *self, const char *path)
{
    const store_address *address = &self->address;
    bool is_page = address_is_page(address);
    if (is_page && (size_t)address->depth > crawl->site->depth && !address->is_recorded)
        skip(crawl, self, SKIP_TOO_DEEP, "it is too many links from the start (depth:)");
    else if (!address_is_start(address) && traps_repeats_folders(path))
        skip(crawl, self, SKIP_ENDLESS, "its folders repeat themselves");
    else if (address->series && traps_is_endless(crawl->traps, path))
        skip(crawl, self, SKIP_ENDLESS,
             "it seems to be part of an endless series, such as a calendar");
    else if (address->kind == ADDRESS_SITEMAP && crawl->sitemaps >= MOST_SITEMAPS)
        skip(crawl, self, SKIP_ENDLESS, "the site has too many sitemaps");
    else
        return false;
    return true;
}

static const char *limit_reached(const crawl_context *crawl, const store_address *address)
{
    const harvest_state *state = crawl->state;
    size_t documents = crawl->site->documents;
    if ((size_t)state->bytes_fetched >= crawl->site->bytes)
        return "bytes";
    return (address_is_page(address) && (size_t)state->documents_found >= documents) ||
                   (size_t)state->requests >= documents * REQUESTS_PER_DOCUMENT + SPARE_REQUESTS
               ? "documents"
               : NULL;
}

static gint64 reading_wanted(const crawl_context *crawl, const store_address *address,
                             const char *path)
{
    if (!address_is_page(address) && !address->is_recorded)
        return READ_NOTHING;
    return scope_includes(&crawl->scope, path) && !scope_excludes(&crawl->scope, path) ? READ_ALL
                                                                                       : READ_LINKS;
}

/* The site's address in the config has changed from http to https, or back. */
static void note_new_scheme(const crawl_context *crawl, visit *self)
{
    store_address *address = &self->address;
    address->checked = crawl->state->run;
    address->loss = LOSS_NEW_SCHEME;
    address->status = HTTP_MOVED;
    address->links =
        arena_printf(self->arena, "%s%s", crawl->scope.origin, web_address_path(address->address));
    self->has_links = true;
}

/* An address comes a second time in a run if a shorter way to it has been found. */
bool visit_run(crawl_context *crawl, visit *visit, GError **error)
{
    store_address *address = &visit->address;
    const char *path = web_address_path(address->address);
    if (!g_str_has_prefix(address->address, crawl->scope.origin)) {
        note_new_scheme(crawl, visit);
        return true;
    }
    if (!is_wanted(crawl, visit, path)) {
        address->loss = LOSS_UNWANTED;
        address->checked = address->is_recorded ? crawl->state->run : 0;
        return true;
    }
    gint64 wanted = reading_wanted(crawl, address, path);
    bool is_unread = address->status == HTTP_OK && address->stamp == READ_NOTHING;
    if (address->checked == crawl->state->run && !(is_unread && wanted > READ_NOTHING)) {
        visit->has_links = true;
        return true;
    }
    if (is_out_of_reach(crawl, visit, path))
        return true;
    crawl->report.limit = limit_reached(crawl, address);
    visit->is_past_limit = crawl->report.limit;
    if (visit->is_past_limit)
        return true;
    address->checked = crawl->state->run;
    address->loss = wanted == READ_LINKS ? LOSS_UNWANTED : LOSS_NONE;
    visit->has_links = true;
    return ask(crawl, visit, wanted, error);
}
