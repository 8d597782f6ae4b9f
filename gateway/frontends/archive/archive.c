#include "gateway/frontends/archive/archive.h"

#include "base/text/text.h"
#include "gateway/frontends/archive/archive_pages.h"
#include "gateway/frontends/archive/copy_reply.h"
#include "gateway/frontends/archive/memento.h"
#include "gateway/frontends/archive/urn_search.h"
#include "gateway/frontends/web/refusal_page.h"
#include "gateway/frontends/web/site.h"
#include "ingest/describe/urn.h"

typedef struct {
    exchange *exchange;
    const kept_site *sites;
    archive_request request;
    const web_original *original; /* That of the record with the URN, once it has been found. */

    /* These are set on a worker. */
    kept_list copies;        /* All those of the address. */
    const kept_copy *chosen; /* It is among them, unless it shares its second with a later one. */
    const char *failure;
} archive_call;

/* ---- Finding the copy, on a worker ---- */

static bool find_by_digest(archive_call *self, const char *digest, GError **error)
{
    return !digest || self->chosen ||
           kept_copy_with_digest(self->sites, digest, self->exchange->arena, &self->chosen, error);
}

static bool find_by_urn(archive_call *self, GError **error)
{
    const char *digest;
    return urn_find_checksum(&self->exchange->caller.config->urn, self->request.target,
                             self->exchange->arena, &digest, error) &&
           find_by_digest(self, digest, error);
}

static bool find_by_record(archive_call *self, GError **error)
{
    const web_original *original = self->original;
    kept_list documents = {0};
    if (!find_by_digest(self, original->sha256 ? original->sha256 : original->md5, error) ||
        (!self->chosen && !kept_documents_at(self->sites, original->addresses,
                                             self->exchange->arena, &documents, error)))
        return false;
    if (documents.count > 0)
        self->chosen = &documents.items[documents.count - 1];
    return true;
}

static bool is_by_name(const archive_request *request)
{
    return request->kind == WANTS_DIGEST || request->kind == WANTS_URN;
}

static bool find_copy(archive_call *self, GError **error)
{
    const archive_request *request = &self->request;
    arena *arena = self->exchange->arena;
    if (!is_by_name(request)) {
        bool is_read = kept_copies_at(self->sites, request->target, arena, &self->copies, error);
        self->chosen = kept_list_nearest(self->copies, request->date);
        return is_read;
    }
    bool is_read = self->original               ? find_by_record(self, error)
                   : request->kind == WANTS_URN ? find_by_urn(self, error)
                                                : find_by_digest(self, request->target, error);
    return is_read && (!self->chosen || kept_copies_at(self->sites, self->chosen->capture.url,
                                                       arena, &self->copies, error));
}

static bool look_up(void *context)
{
    archive_call *self = context;
    g_autoptr(GError) error = NULL;
    if (!find_copy(self, &error))
        self->failure = arena_strdup(self->exchange->arena, error->message);
    else if (self->chosen && self->request.kind == WANTS_TIMEMAP)
        memento_write_timemap(self->exchange, self->copies);
    else if (self->chosen && self->request.kind == WANTS_VERSIONS)
        archive_page_write_versions(self->exchange, self->copies);
    return false;
}

/* ---- Answering ---- */

/* An image or a stylesheet is sent at once from the nearest date, which saves a request. So is a
 * copy that has no address of its own, because the site was crawled again within the second. */
static void answer_with_copy(archive_call *self)
{
    exchange *exchange = self->exchange;
    archive_request *request = &self->request;
    const kept_copy *chosen = self->chosen;
    const kept_copy *listed = kept_list_nearest(self->copies, chosen->capture.date);
    if (is_by_name(request) && !site_is_asked_by_browser(exchange))
        request->form = AS_EXACT_BYTES;
    const char *link = kept_copy_link(exchange->arena, exchange->http->base_url, chosen,
                                      archive_request_flag(request));
    bool is_own_address = request->kind == WANTS_MEMENTO && request->date == chosen->capture.date;
    if (listed)
        memento_add_links(exchange, self->copies, listed);
    if (is_own_address || request->form == FOR_EMBEDDING || !listed ||
        !g_str_equal(listed->capture.sha256, chosen->capture.sha256)) {
        memento_add_date(exchange, chosen);
        copy_reply_send(exchange, request, chosen);
    } else {
        site_redirect(exchange, HTTP_FOUND, link);
    }
}

static void start_looking(archive_call *self);

static void on_urn_searched(void *context, const web_original *original, bool has_failed)
{
    archive_call *self = context;
    self->original = original;
    if (original)
        start_looking(self);
    else if (has_failed)
        http_message_retry_later(self->exchange->http, HTTP_UNAVAILABLE, 0,
                                 "A store that may know the URN did not answer.");
    else
        archive_page_send_not_kept(self->exchange, &self->request);
}

static void on_looked_up(void *context)
{
    archive_call *self = context;
    exchange *exchange = self->exchange;
    exchange->http->task = NULL;
    if (self->failure)
        archive_page_send_failure(exchange, self->failure);
    else if (exchange->http->status)
        http_message_finish(exchange->http, HTTP_OK, NULL);
    else if (self->chosen)
        answer_with_copy(self);
    else if (self->request.kind == WANTS_URN && !self->original)
        urn_search_begin(exchange, self->request.target, on_urn_searched, self);
    else
        archive_page_send_not_kept(exchange, &self->request);
}

static void start_looking(archive_call *self)
{
    exchange_start_task(self->exchange, TASK_ON_WORKER, look_up, on_looked_up, self);
}

/* ---- Reading the request ---- */

/* The form leads to an address's list of versions, or to the copy that a checksum or URN names. */
static void serve_home(exchange *exchange, const kept_site *sites)
{
    parameters given = http_message_parameters(exchange->http);
    const char *typed = text_tidy(exchange->arena, parameters_get(&given, "find"), NULL);
    if (!typed || !*typed) {
        archive_page_send_home(exchange, sites);
        return;
    }
    archive_request request = archive_request_read(exchange->arena, typed);
    if (request.kind == WANTS_UNKNOWN)
        archive_page_send_not_kept(exchange, &request);
    else
        site_redirect(exchange, HTTP_SEE_OTHER,
                      arena_printf(exchange->arena, "%s/archive/%s%s", exchange_root(exchange),
                                   is_by_name(&request) ? "" : "*/", request.target));
}

/* The refusal is the same whatever is asked for, and whether or not anything is kept. */
static void refuse(exchange *exchange)
{
    bool could_sign_in = caller_could_sign_in(&exchange->caller);
    if (could_sign_in)
        refusal_add_challenge(exchange, true);
    http_message_send_text(exchange->http, could_sign_in ? HTTP_UNAUTHORIZED : HTTP_FORBIDDEN,
                           "No kept copies are open to you.");
}

static bool read_accepted_date(exchange *exchange, archive_request *request)
{
    const char *date = http_message_header(exchange->http, "Accept-Datetime");
    http_message_add_header(exchange->http, "Vary", "accept-datetime");
    if (!*date || memento_read_date(date, &request->date))
        return true;
    http_message_send_text(exchange->http, HTTP_BAD_REQUEST,
                           "Accept-Datetime must be such as Thu, 31 Dec 2026 12:00:00 GMT.");
    return false;
}

/* The decoded path would not tell %2F from a slash, or %3F from the start of a query. */
static const char *text_as_sent(const exchange *exchange)
{
    const http_message *http = exchange->http;
    const char *slash = strchr(http->sent_path + 1, '/');
    return arena_printf(exchange->arena, "%s%s%s", slash ? slash + 1 : "", *http->query ? "?" : "",
                        http->query);
}

void archive_serve(exchange *exchange)
{
    const kept_site *sites = exchange->kept_sites;
    exchange->http->is_private = true;
    if (!*exchange->name) {
        serve_home(exchange, sites);
        return;
    }
    archive_call *self = arena_array(exchange->arena, archive_call, 1);
    *self = (archive_call){
        exchange, sites, .request = archive_request_read(exchange->arena, text_as_sent(exchange))};
    if (!sites)
        refuse(exchange);
    else if (self->request.kind == WANTS_UNKNOWN)
        archive_page_send_not_kept(exchange, &self->request);
    else if (self->request.kind != WANTS_TIMEGATE || read_accepted_date(exchange, &self->request))
        start_looking(self);
}
