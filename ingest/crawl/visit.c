#include "ingest/crawl/visit.h"

#include "base/error.h"
#include "base/text/web_address.h"
#include "ingest/crawl/links.h"
#include "ingest/crawl/revalidation.h"
#include "ingest/crawl/sitemap.h"

enum { MOST_ROBOTS_REDIRECTS = 5, MOST_SITEMAPS = 1000, MOST_ALIKE_PAGES = 3 };
/* Images, redirects and errors are no documents, but must not go on without end either. */
enum { REQUESTS_PER_DOCUMENT = 20, SPARE_REQUESTS = 2000 };

static bool is_start(const store_address *address)
{
    return address_is_page(address) && address->depth == 0;
}

/* /sitemap.xml is asked for although nothing names it, so its faults are not reported. */
static void skip(crawl_context *crawl, const visit *self, skip_reason reason, const char *why)
{
    const store_address *address = &self->address;
    if (address->kind != ADDRESS_SITEMAP || address->depth > 0 || reason == SKIP_TOO_LARGE)
        report_skip(&crawl->report, reason, address->address, "%s", why);
    if (is_start(address))
        crawl->start_fault = arena_strdup(crawl->arena, why);
}

/* ---- Asking ---- */

/* A fault of one address must not stop the crawl, but a site that is down must. Its address then
 * stays in the queue. */
static bool check_site_is_up(crawl_context *crawl, visit *self, const site_response *response,
                             GError **error)
{
    const char *fault = site_response_describe(self->arena, response);
    if (is_start(&self->address))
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
    crawl->state->received += address_is_page(address);
    self->is_repeat =
        address->digest && traps_note_page(crawl->traps, web_address_path(address->address),
                                           address->digest, address->series);
}

/* A site that is being repaired, or has been given up, may show one notice at every address. A page
 * that was a copy of the start page before, such as index.html, changes along with it. */
static bool has_become_start_page(crawl_context *crawl, const store_address *before,
                                  const store_address *now)
{
    if (is_start(now)) {
        crawl->former_start_digest = before->digest;
        crawl->start_digest = now->status == HTTP_OK ? now->digest : 0;
        return false;
    }
    return now->is_recorded && !crawl->state->is_full && crawl->start_digest &&
           now->digest == crawl->start_digest && before->digest != now->digest &&
           before->digest != crawl->former_start_digest;
}

/* Unlike a digest, it tells apart pages that differ in their digits. It is 0 if there is no text. A
 * page that has answered 304 is known only by its ETag. */
static guint64 exact_hash(const visit *self)
{
    const store_address *address = &self->address;
    const char *text = self->found.content.text;
    if (address->etag && address->digest)
        return traps_hash(address->etag) + (guint64)address->digest;
    return text && *text ? traps_hash(text) : 0;
}

/* A site whose database has failed may show one notice in the place of most pages, but not of its
 * start page. Copies that change alike have had the same text before too. */
static bool has_become_notice(crawl_context *crawl, const store_address *before, const visit *self)
{
    guint64 hash = exact_hash(self);
    if (!self->address.is_recorded || !hash || crawl->state->is_full)
        return false;
    alike_pages *alike = &crawl->alike;
    if (hash != alike->hash)
        *alike = (alike_pages){.hash = hash};
    bool has_changed = before->digest != self->address.digest;
    alike->count += !has_changed || before->digest != alike->former_digest;
    alike->former_digest = before->digest;
    return has_changed && alike->count > MOST_ALIKE_PAGES;
}

static const char *find_notice(crawl_context *crawl, const store_address *before, const visit *self)
{
    if (has_become_start_page(crawl, before, &self->address))
        return "it now shows the same as the start page";
    return has_become_notice(crawl, before, self) ? "it now shows the same as several other pages"
                                                  : NULL;
}

static bool ask(crawl_context *crawl, visit *self, gint64 wanted, GError **error)
{
    store_address *address = &self->address;
    bool is_sitemap = address->kind == ADDRESS_SITEMAP;
    site_request request = {.address = address->address,
                            .most = is_sitemap ? SITEMAP_MOST_BYTES : crawl->site->document_size,
                            .skips_media = !crawl->archive};
    bool is_enough = address->status != HTTP_OK || address->stamp >= wanted ||
                     address->stamp == -(gint64)request.most;
    if (address->is_recorded && crawl->site->keeps_text != !(address->robots & READ_WITHOUT_TEXT))
        is_enough = false;
    const store_address before = *address;
    site_response response;
    bool is_unchanged;
    if (!revalidate(crawl, address, is_enough, request, &response, &is_unchanged, error))
        return false;
    crawl->state->announced++;
    crawl->sitemaps += is_sitemap;
    bool is_clear = response.status == HTTP_OK || is_missing(response.status) ||
                    status_is_redirect(response.status);
    /* After any other answer, such as 403, a document stays as it was. */
    if (!is_unchanged &&
        (is_clear || (address->status != HTTP_OK && !site_response_is_fault(&response))))
        answer_read(crawl, self, &response, &request, wanted);
    if (*crawl->fetcher->cancelled)
        return error_fail(error, "it has been cancelled");
    const char *notice = find_notice(crawl, &before, self);
    if (notice) {
        *address = before;
        g_clear_pointer(&self->document, g_bytes_unref);
        skip(crawl, self, SKIP_FAILED, notice);
        return true;
    }
    if (!((robots_of_address(address) | response.robots) & ROBOTS_NOARCHIVE) &&
        !revalidation_archive(crawl, address->address, &response, error))
        return false;
    if (site_response_is_fault(&response))
        return check_site_is_up(crawl, self, &response, error);
    if (is_clear || (is_unchanged && address->status == HTTP_OK))
        conclude(crawl, self, is_unchanged);
    else
        skip(crawl, self, SKIP_FAILED, site_response_describe(self->arena, &response));
    return true;
}

/* ---- Deciding ---- */

/* The start page is read for its links, whatever the patterns say. */
static bool is_wanted(crawl_context *crawl, visit *self, const char *path)
{
    const store_address *address = &self->address;
    if (address->kind == ADDRESS_CONTENT && !is_start(address) &&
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
    else if (!is_start(address) && traps_repeats_folders(path))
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
    if ((size_t)state->kept >= crawl->site->bytes)
        return "bytes";
    return (address_is_page(address) && (size_t)state->received >= documents) ||
                   (size_t)state->announced >= documents * REQUESTS_PER_DOCUMENT + SPARE_REQUESTS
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

/* ---- robots.txt ---- */

/* RFC 9309 would follow a redirect to another server too, but a crawl never leaves its own. */
static bool ask_for_robots(crawl_context *crawl, arena *arena, store_address *address,
                           GError **error)
{
    site_request request = {
        .address = address->address, .most = ROBOTS_LONGEST_FILE, .wants_start = true};
    site_response response;
    for (int redirects = 0;; redirects++) {
        bool is_unchanged;
        if (!revalidate(crawl, address, !status_is_redirect(address->status), request, &response,
                        &is_unchanged, error) ||
            !revalidation_archive(crawl, request.address, &response, error))
            return false;
        if (is_unchanged)
            return true;
        if (site_response_is_fault(&response))
            return error_fail(error, "%s", site_response_describe(arena, &response));
        if (!status_is_redirect(response.status) || redirects == MOST_ROBOTS_REDIRECTS)
            break;
        request.address = links_of_redirect(crawl, arena, request.address,
                                            site_fetcher_header(crawl->fetcher, arena, "Location"));
        if (!scope_path(&crawl->scope, request.address))
            return error_fail(error,
                              "it redirects to %s; if the site has moved, change it in the config",
                              *request.address ? request.address : "an address that is not valid");
    }
    revalidation_remember(crawl, arena, &response, address);
    address->stamp = response.is_too_large ? -ROBOTS_LONGEST_FILE : READ_ALL;
    if (response.status < HTTP_MOVED)
        address->links = arena_take(
            arena, robots_text(response.body->str, response.body->len, response.is_too_large));
    return true;
}

bool visit_robots(crawl_context *crawl, arena *arena, store_address *address, GError **error)
{
    if (!ask_for_robots(crawl, arena, address, error)) {
        g_prefix_error(error, "robots.txt: ");
        return false;
    }
    g_clear_pointer(&crawl->robots, robots_free);
    crawl->robots = robots_parse(address->links ? address->links : "");
    crawl->fetcher->crawl_delay = crawl->robots->delay;
    return true;
}
