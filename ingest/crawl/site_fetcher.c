#include "ingest/crawl/site_fetcher.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "ingest/describe/robots_tag.h"
#include "ingest/harvest_http.h"

#include <string.h>

enum { LONGEST_HEAD = 256 * 1024, SMALL_BODY = 64 * 1024, LARGE_BUFFER = 1 << 20 };
enum { MOST_WAITS = 5, LONGEST_RETRY_AFTER_S = 7 * SECONDS_IN_DAY };

/* ---- libcurl's callbacks ---- */

static bool is_media(CURL *handle)
{
    const char *type = NULL;
    curl_easy_getinfo(handle, CURLINFO_CONTENT_TYPE, &type);
    return type &&
           (text_after(type, "image/") || text_after(type, "audio/") || text_after(type, "video/"));
}

/* A small body is read even if it is not wanted, which keeps the connection open. */
static size_t receive_body(char *bytes, size_t one, size_t length, void *context)
{
    (void)one;
    site_fetcher *self = context;
    const site_request *request = self->request;
    GString *body = self->transfer.body;
    curl_off_t announced = 0;
    curl_easy_getinfo(self->transfer.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    size_t size = MAX(body->len + length, request->wants_start ? 0 : (size_t)MAX(announced, 0));
    g_string_append_len(body, bytes, (gssize)MIN(length, request->most - body->len));
    self->response->is_skipped =
        request->skips_media && size > SMALL_BODY && is_media(self->transfer.handle);
    self->response->is_too_large = !self->response->is_skipped && size > request->most;
    return self->response->is_skipped || self->response->is_too_large ? 0 : length;
}

static size_t receive_head(char *bytes, size_t one, size_t length, void *context)
{
    (void)one;
    site_fetcher *self = context;
    g_string_append_len(self->head, bytes, (gssize)length);
    return self->head->len > LONGEST_HEAD ? 0 : length;
}

/* A proxy's CONNECT may come first, so only the last head is kept. */
static int note_request(CURL *handle, curl_infotype type, char *bytes, size_t length, void *context)
{
    (void)handle;
    site_fetcher *self = context;
    if (type != CURLINFO_HEADER_OUT)
        return 0;
    if (g_str_has_suffix(self->sent->str, "\r\n\r\n"))
        g_string_truncate(self->sent, 0);
    g_string_append_len(self->sent, bytes, (gssize)length);
    return 0;
}

/* ---- The fetcher ---- */

static char *write_agent(const char *admin_email)
{
    if (!admin_email)
        return g_strdup(PACKAGE_NAME "/" PACKAGE_VERSION);
    g_autofree char *escaped = g_uri_escape_string(admin_email, "@+", false);
    return g_strdup_printf(PACKAGE_NAME "/" PACKAGE_VERSION " (+mailto:%s)", escaped);
}

/* The tools that replay WARC files expect HTTP/1. */
static void set_options(site_fetcher *self)
{
    CURL *handle = self->transfer.handle;
    curl_easy_setopt(handle, CURLOPT_USERAGENT, self->agent);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);

    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)SMALL_BODY);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, receive_head);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(handle, CURLOPT_DEBUGFUNCTION, note_request);
    curl_easy_setopt(handle, CURLOPT_DEBUGDATA, self);
    curl_easy_setopt(handle, CURLOPT_VERBOSE, self->settings->site->archive ? 1L : 0L);
}

site_fetcher *site_fetcher_new(const harvest_settings *settings, const char *admin_email,
                               const atomic_bool *cancelled)
{
    g_autoptr(GUri) uri = g_uri_parse(settings->url, G_URI_FLAGS_ENCODED, NULL);
    site_fetcher *self = g_new(site_fetcher, 1);
    *self = (site_fetcher){.settings = settings,
                           .cancelled = cancelled,
                           .agent = write_agent(admin_email),
                           .host = host_queue_for(g_uri_get_host(uri)),
                           .sent = g_string_new(NULL),
                           .head = g_string_new(NULL)};
    harvest_http_init(&self->transfer, settings, 0, cancelled);
    set_options(self);
    return self;
}

void site_fetcher_free(site_fetcher *fetcher)
{
    http_transfer_clear(&fetcher->transfer);
    g_string_free(fetcher->sent, true);
    g_string_free(fetcher->head, true);
    g_free(fetcher->agent);
    g_free(fetcher);
}

const char *site_fetcher_header(const site_fetcher *fetcher, arena *arena, const char *name)
{
    struct curl_header *header;
    return curl_easy_header(fetcher->transfer.handle, name, 0, CURLH_HEADER, -1, &header) ==
                   CURLHE_OK
               ? arena_strdup(arena, header->value)
               : NULL;
}

static unsigned read_robots_headers(CURL *handle)
{
    enum { MOST_HEADERS = 100 };
    unsigned bits = 0;
    struct curl_header *header;
    for (size_t i = 0; i < MOST_HEADERS && curl_easy_header(handle, "X-Robots-Tag", i, CURLH_HEADER,
                                                            -1, &header) == CURLHE_OK;
         i++)
        bits |= robots_read_header(header->value);
    return bits;
}

static struct curl_slist *add_header(struct curl_slist *all, const char *name, const char *value)
{
    g_autofree char *line = value ? g_strconcat(name, ": ", value, NULL) : NULL;
    return line ? curl_slist_append(all, line) : all;
}

static CURLcode perform(site_fetcher *self, const site_request *request)
{
    if (self->transfer.body->allocated_len > LARGE_BUFFER) {
        g_string_free(self->transfer.body, true);
        self->transfer.body = g_string_new(NULL);
    }
    g_string_truncate(self->transfer.body, 0);
    g_string_truncate(self->head, 0);
    g_string_truncate(self->sent, 0);
    struct curl_slist *headers = add_header(NULL, "If-None-Match", request->etag);
    headers = add_header(headers, "If-Modified-Since", request->modified);
    CURL *handle = self->transfer.handle;
    curl_easy_setopt(handle, CURLOPT_URL, request->address);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, request->is_head ? CURLOPT_NOBODY : CURLOPT_HTTPGET, 1L);
    CURLcode result = curl_easy_perform(handle);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    return result;
}

/* A body that has been cut costs only what was sent, so that a compression bomb does not use up the
 * crawl's bytes. */
static http_reply send_request(site_fetcher *self, const site_request *request,
                               site_response *response)
{
    *response = (site_response){.date = timestamp_now()};
    self->request = request;
    self->response = response;
    CURLcode result = perform(self, request);
    /* Some servers and proxies close each connection without saying so. libcurl then opens a new
     * one, but gives up the sixth time, however many requests have worked in between. */
    if (result == CURLE_SEND_ERROR && self->head->len == 0)
        result = perform(self, request);
    bool is_cut = response->is_too_large || response->is_skipped;
    http_reply reply = http_transfer_reply(&self->transfer, is_cut ? CURLE_OK : result);
    CURL *handle = self->transfer.handle;
    curl_off_t received = 0;
    curl_easy_getinfo(handle, CURLINFO_SIZE_DOWNLOAD_T, &received);
    if (!self->settings->proxy)
        curl_easy_getinfo(handle, CURLINFO_PRIMARY_IP, &response->ip_address);
    response->failure =
        reply.result == CURLE_WRITE_ERROR ? "its headers are too long" : reply.failure;
    response->status = reply.failure ? 0 : reply.status;
    response->body = reply.body;
    response->cost = result == CURLE_OK ? reply.body->len : (size_t)received;
    response->type = reply.type ? reply.type : "";
    response->robots = read_robots_headers(handle);
    response->sent = self->sent->str;
    response->head = self->head->str;
    return reply;
}

/* A timeout is not tried again, since that would multiply what a slow document costs. */
static bool is_worth_retrying(const http_reply *reply)
{
    CURLcode result = reply->result;
    if (reply->proxy_status)
        return reply->proxy_status >= HTTP_SERVER_ERROR;
    if (reply->failure)
        return result == CURLE_COULDNT_CONNECT || result == CURLE_COULDNT_RESOLVE_HOST ||
               result == CURLE_GOT_NOTHING || result == CURLE_RECV_ERROR ||
               result == CURLE_SEND_ERROR || result == CURLE_PARTIAL_FILE;
    return reply->status > HTTP_NOT_IMPLEMENTED || reply->status == HTTP_SERVER_ERROR ||
           reply->status == HTTP_TOO_MANY_REQUESTS;
}

static gint64 read_retry_after(site_fetcher *self, const site_response *response)
{
    gint64 seconds = harvest_http_retry_after(&self->transfer, response->status);
    seconds = MIN(seconds, LONGEST_RETRY_AFTER_S);
    self->not_before = seconds ? timestamp_now() + seconds : 0;
    return seconds;
}

bool site_fetch(site_fetcher *fetcher, const site_request *request, site_response *response,
                GError **error)
{
    const harvest_settings *settings = fetcher->settings;
    milliseconds delay = MAX(settings->site->delay, fetcher->crawl_delay);
    for (size_t waits = 0, retries = 0;;) {
        if (!host_queue_enter(fetcher->host, delay, fetcher->cancelled, error))
            return false;
        http_reply reply = send_request(fetcher, request, response);
        gint64 seconds = read_retry_after(fetcher, response);
        bool tries_again = seconds ? seconds <= LONGEST_WAIT_S && waits++ < MOST_WAITS
                                   : is_worth_retrying(&reply) && retries++ < settings->retries;
        if (tries_again && !seconds)
            seconds = harvest_http_backoff(retries);
        host_queue_leave(fetcher->host, MAX(delay, seconds * 1000));
        if (*fetcher->cancelled)
            return error_fail(error, "it has been cancelled");
        if (!tries_again)
            return true;
        g_autoptr(arena) scratch = arena_new();
        log_line("%s: %s; trying again in %" G_GINT64_FORMAT " s", request->address,
                 site_response_describe(scratch, response), seconds);
    }
}

bool site_response_is_fault(const site_response *response)
{
    return response->failure || response->status >= HTTP_SERVER_ERROR ||
           response->status == HTTP_TOO_MANY_REQUESTS;
}

const char *site_response_describe(arena *arena, const site_response *response)
{
    return response->failure ? response->failure
                             : arena_printf(arena, "it answers with HTTP %ld", response->status);
}
