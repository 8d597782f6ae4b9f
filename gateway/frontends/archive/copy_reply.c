#include "gateway/frontends/archive/copy_reply.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "base/text/web_address.h"
#include "gateway/frontends/archive/archive_pages.h"
#include "gateway/frontends/archive/copy_text.h"
#include "gateway/frontends/web/site.h"
#include "gateway/resolver/kept_archive.h"

enum { PART_SIZE = 256 * 1024, LONGEST_FILE_NAME = 200 };

/* A text is in memory as it was kept, in UTF-8, and rewritten. */
enum { TEXT_COPIES = 4 };

#define CLOSED_POLICY "default-src 'none'; form-action 'none'; base-uri 'none'"

typedef struct {
    exchange *exchange;
    const archive_request *request;
    const kept_copy *kept;
    copy_kind kind;
    copy_marks marks;
    warc_copy *copy;
    gint64 sent;
    bool is_too_large; /* to be rewritten */
    GError *error;
} copy_reply;

static void clear_reply(void *context)
{
    copy_reply *self = context;
    g_clear_pointer(&self->copy, warc_copy_free);
    g_clear_error(&self->error);
}

static void run_on_worker(copy_reply *self, step_fn *step, loop_fn *done)
{
    exchange_start_task(self->exchange, TASK_ON_WORKER, step, done, self);
}

/* ---- Headers ---- */

static bool is_redirect(const kept_copy *kept)
{
    return kept->capture.status / 100 == 3;
}

/* A status that would need a header of the site's, or that allows no body, is not repeated. */
static unsigned status_of(const kept_copy *kept)
{
    int status = kept->capture.status;
    if (status == HTTP_UNAUTHORIZED || status == HTTP_PROXY_UNAUTHORIZED)
        return HTTP_FORBIDDEN;
    return status >= HTTP_BAD_REQUEST && status < 600 ? (unsigned)status : HTTP_OK;
}

/* A page keeps its origin, since a browser would not otherwise send the reader's login for its
 * images and styles. That gives it nothing while it may run no script. A policy cannot name an IPv6
 * address, and there the rewriting alone keeps the page from the gateway's other paths. */
static const char *policy_for_page(const exchange *exchange)
{
    g_autofree char *base = g_uri_escape_string(exchange->http->base_url, ":/%", false);
    const char *own = strchr(exchange->http->base_url, '[')
                          ? "'self'"
                          : arena_printf(exchange->arena, "%s/archive/", base);
    return arena_printf(exchange->arena,
                        "sandbox allow-same-origin; " CLOSED_POLICY
                        "; img-src %s data:; style-src %s 'unsafe-inline'; font-src %s data:; "
                        "media-src %s; frame-src %s; frame-ancestors 'self'",
                        own, own, own, own, own);
}

static void add_guards(const copy_reply *self, const char *policy)
{
    http_message *http = self->exchange->http;
    http_message_add_header(http, "Content-Security-Policy", policy);
    http_message_add_header(http, "Referrer-Policy", "no-referrer");
    http_message_add_header(http, "X-DNS-Prefetch-Control", "off");
    http_message_add_header(http, "Cross-Origin-Resource-Policy", "same-origin");
    http_message_add_header(http, "Vary", "Accept, Accept-Language, Cookie");
}

static const char *type_of_file(const copy_reply *self)
{
    const char *type = self->kept->capture.media_type;
    if (!g_regex_match_simple("^(?!multipart/)[\\w.+-]{1,60}/[\\w.+-]{1,120}\\z", type,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return "application/octet-stream";
    g_autofree char *label = charset_in_media_type(warc_copy_header(self->copy, "Content-Type"));
    return charset_find(label) ? arena_printf(self->exchange->arena, "%s; charset=%s", type, label)
                               : type;
}

/* A file is saved, and not shown, since even a sandbox lets links and prefetching leave. As an
 * image or a font in a page, it is used all the same. */
static const char *disposition_of_file(const copy_reply *self)
{
    const char *url = self->kept->capture.url;
    const char *end = url + strcspn(url, "?");
    const char *slash = memrchr(url, '/', end - url);
    g_autofree char *name = slash ? g_uri_unescape_segment(slash + 1, end, "/\\\r\n") : NULL;
    if (!name || !*name || strlen(name) > LONGEST_FILE_NAME || !g_utf8_validate(name, -1, NULL))
        return "attachment";
    g_autofree char *escaped = g_uri_escape_string(name, NULL, false);
    return arena_printf(self->exchange->arena, "attachment; filename*=UTF-8''%s", escaped);
}

/* ---- A file, a part at a time ---- */

static bool read_part(void *context)
{
    copy_reply *self = context;
    GString *reply = self->exchange->http->reply;
    size_t length = reply->len;
    size_t wanted = (size_t)MIN(self->copy->size - self->sent, (gint64)(PART_SIZE - length));
    if (wanted == 0)
        return false;
    g_string_set_size(reply, length + wanted);
    gssize count = warc_copy_read(self->copy, reply->str + length, wanted, &self->error);
    if (count == 0)
        error_set(&self->error, "%s ends too early", self->kept->capture.file);
    g_string_truncate(reply, length + MAX(count, 0));
    self->sent += MAX(count, 0);
    return count > 0;
}

static void on_part_read(void *context);

static void read_next_part(void *context)
{
    run_on_worker(context, read_part, on_part_read);
}

static void on_part_read(void *context)
{
    copy_reply *self = context;
    http_message *http = self->exchange->http;
    http->task = NULL;
    if (self->error && http->is_unfinished) {
        log_line("cannot serve a kept copy: %s", self->error->message);
        http_message_abort(http);
    } else if (self->error) {
        archive_page_send_failure(self->exchange, self->error->message);
    } else if (self->sent == self->copy->size) {
        http_message_finish(http, HTTP_OK, NULL);
    } else {
        http->whole_length = (guint64)self->copy->size;
        http->when_sent = (http_callback){read_next_part, self};
        http_message_flush(http, NULL);
    }
}

static void send_file(copy_reply *self)
{
    http_message *http = self->exchange->http;
    add_guards(self, "sandbox; " CLOSED_POLICY "; frame-ancestors 'none'");
    http_message_add_header(http, "Content-Disposition", disposition_of_file(self));
    http_message_begin(http, status_of(self->kept), type_of_file(self));
    read_next_part(self);
}

/* ---- Texts and redirects ---- */

static const char *date_prefix(const copy_reply *self)
{
    bool is_embedded = self->request->form == FOR_EMBEDDING;
    return kept_date_link(self->exchange->arena, exchange_root(self->exchange),
                          is_embedded ? self->request->date : self->kept->capture.date);
}

static void rewrite_text(copy_reply *self)
{
    g_autoptr(GBytes) bytes = warc_copy_read_all(self->copy, &self->error);
    if (!bytes)
        return;
    copy_text text = {self->kind, bytes, warc_copy_header(self->copy, "Content-Type"), self->marks};
    g_autofree char *prefix = web_address_encode(date_prefix(self));
    g_auto(link_rewriter) links = link_rewriter_new(prefix, self->kept->capture.url);
    self->is_too_large = !copy_text_rewrite(&text, &links, self->exchange->http->reply);
}

static void send_text(copy_reply *self)
{
    bool is_page = self->kind != COPY_STYLESHEET;
    add_guards(self, is_page ? policy_for_page(self->exchange) : "sandbox; " CLOSED_POLICY);
    http_message_finish(self->exchange->http, status_of(self->kept),
                        is_page ? HTML_TYPE : "text/css; charset=utf-8");
}

/* It returns false if the copy names no address that the archive could have. */
static bool send_redirect(copy_reply *self)
{
    const char *location = warc_copy_header(self->copy, "Location");
    g_auto(link_rewriter) links =
        link_rewriter_new(arena_printf(self->exchange->arena, "%s%s", date_prefix(self),
                                       archive_request_flag(self->request)),
                          self->kept->capture.url);
    g_autofree char *link = location ? link_rewrite(&links, location, false) : NULL;
    if (!link || *link == '#')
        return false;
    int status = self->kept->capture.status;
    add_guards(self, "sandbox; " CLOSED_POLICY);
    site_redirect(self->exchange, status == HTTP_NOT_MODIFIED ? HTTP_FOUND : status, link);
    return true;
}

/* ---- Choosing among those ---- */

static bool open_copy(void *context)
{
    copy_reply *self = context;
    self->copy = kept_archive_open_copy(self->kept->folder, &self->kept->capture, &self->error);
    if (self->copy && self->kind != COPY_FILE)
        rewrite_text(self);
    return false;
}

static bool is_for_reader(const copy_reply *self)
{
    return self->request->form == FOR_READING && site_is_asked_by_browser(self->exchange);
}

static void send_as_file(copy_reply *self);

static void on_opened(void *context)
{
    copy_reply *self = context;
    self->exchange->http->task = NULL;
    if (self->error)
        archive_page_send_failure(self->exchange, self->error->message);
    else if (self->is_too_large)
        send_as_file(self);
    else if (self->kind != COPY_FILE)
        send_text(self);
    else if (!is_redirect(self->kept) || !send_redirect(self))
        send_file(self);
}

static void send_as_file(copy_reply *self)
{
    clear_reply(self);
    g_string_truncate(self->exchange->http->reply, 0);
    self->kind = COPY_FILE;
    self->is_too_large = false;
    if (is_for_reader(self) && !is_redirect(self->kept))
        archive_page_send_file(self->exchange, self->kept, status_of(self->kept));
    else
        run_on_worker(self, open_copy, on_opened);
}

static bool is_rewritten(const copy_reply *self)
{
    if (self->kind == COPY_FILE || self->request->form == AS_EXACT_BYTES || is_redirect(self->kept))
        return false;
    if (self->kind == COPY_STYLESHEET)
        return !is_for_reader(self);
    return self->kind == COPY_PLAIN_TEXT ? is_for_reader(self) : self->request->form == FOR_READING;
}

void copy_reply_send(exchange *exchange, const archive_request *request, const kept_copy *copy)
{
    copy_reply *self = arena_array(exchange->arena, copy_reply, 1);
    *self = (copy_reply){exchange, request, copy,
                         .kind = copy_kind_of(copy->capture.media_type, copy->capture.size)};
    exchange_on_end(exchange, clear_reply, self);
    if (!is_rewritten(self)) {
        send_as_file(self);
    } else if (http_message_hold(exchange->http, TEXT_COPIES * copy->capture.size, NULL, NULL)) {
        if (self->kind != COPY_STYLESHEET)
            self->marks = archive_page_marks(exchange, copy);
        run_on_worker(self, open_copy, on_opened);
    }
}
