#include "ingest/harvest/xml_fetcher.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "base/xml/stray_text.h"
#include "ingest/harvest_http.h"

#include <string.h>

#define TOP_ELEMENTS "OAI-PMH|rss|RDF|feed"

enum { LEAST_REPLY = 64 * 1024 * 1024 };
enum { MOST_WAITS = 20, CANCEL_CHECK_MS = 50 };

xml_fetcher *xml_fetcher_new(const origin_options *options)
{

    xml_fetcher *self = g_new(xml_fetcher, 1);
    *self = (xml_fetcher){.options = *options};
    harvest_http_init(&self->transfer, options->settings, MAX(4 * options->max_record, LEAST_REPLY),
                      options->cancelled);
    return self;
}

void xml_fetcher_free(xml_fetcher *fetcher)
{
    http_transfer_clear(&fetcher->transfer);
    g_free(fetcher->reached);
    g_free(fetcher);
}

static const char *without_secrets(arena *arena, const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    return uri ? arena_take(arena,
                            g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY |
                                                             G_URI_HIDE_FRAGMENT))
               : "an address that is not valid";
}

const char *xml_fetcher_public_url(const xml_fetcher *fetcher)
{
    return without_secrets(fetcher->options.arena, fetcher->options.settings->url);
}

const char *xml_fetcher_reached_url(const xml_fetcher *fetcher)
{
    return without_secrets(fetcher->options.arena, fetcher->reached);
}

/* A redirect must keep the host and the port. It may change the scheme only to https. */
static bool may_follow(const char *from, const char *to)
{
    g_autoptr(GUri) here = g_uri_parse(from, G_URI_FLAGS_ENCODED, NULL);
    g_autoptr(GUri) there = g_uri_parse(to, G_URI_FLAGS_ENCODED, NULL);
    return there && g_uri_get_host(there) &&
           g_ascii_strcasecmp(g_uri_get_host(here), g_uri_get_host(there)) == 0 &&
           g_uri_get_port(here) == g_uri_get_port(there) &&
           (g_str_equal(g_uri_get_scheme(there), g_uri_get_scheme(here)) ||
            g_str_equal(g_uri_get_scheme(there), "https"));
}

static bool pause_for(const xml_fetcher *self, gint64 seconds)
{
    gint64 end = g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
    while (g_get_monotonic_time() < end && !*self->options.cancelled)
        g_usleep(CANCEL_CHECK_MS * G_TIME_SPAN_MILLISECOND);
    return !*self->options.cancelled;
}

static bool is_worth_retrying(const http_reply *reply)
{
    CURLcode result = reply->result;
    if (reply->proxy_status)
        return reply->proxy_status >= HTTP_SERVER_ERROR;
    if (reply->failure)
        return result != CURLE_WRITE_ERROR && result != CURLE_PEER_FAILED_VERIFICATION &&
               result != CURLE_ABORTED_BY_CALLBACK;
    return reply->status >= HTTP_SERVER_ERROR || reply->status == HTTP_TOO_MANY_REQUESTS;
}

static http_reply get_with_retries(xml_fetcher *self, const char *url)
{
    const harvest_settings *settings = self->options.settings;
    for (size_t waits = 0, retries = 0;;) {
        g_free(self->reached);
        self->reached = g_strdup(url);
        http_reply reply = http_transfer_get(&self->transfer, &self->reached, may_follow);
        self->has_retried = retries > 0;
        gint64 retry_after = harvest_http_retry_after(&self->transfer, reply.status);
        if (retry_after > LONGEST_WAIT_S)
            log_line("%s: it asks for a wait of %ld s, and srugate waits an hour at most",
                     settings->label, (long)retry_after);
        if (!is_worth_retrying(&reply) ||
            (retry_after > 0 ? retry_after > LONGEST_WAIT_S || waits++ == MOST_WAITS
                             : retries++ == settings->retries))
            return reply;
        gint64 seconds = retry_after > 0 ? retry_after : harvest_http_backoff(retries);
        g_autofree char *cause =
            reply.failure ? g_strdup(reply.failure) : g_strdup_printf("HTTP %ld", reply.status);
        log_line("%s: %s; trying again in %" G_GINT64_FORMAT " s", settings->label, cause, seconds);
        if (!pause_for(self, seconds))
            return reply;
    }
}

static bool is_html(const GString *body)
{
    return g_regex_match_simple(
        "\\A[^<]{0,9}(<\\?xml[^>]*>\\s*)?(<!--.*?-->\\s*)*+<(!doctype\\s+)?(html|head|body)\\b",
        body->str, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL, 0);
}

/* A reply that is not XML as a whole may have a whole document in it. */
static xmlDoc *parse(xml_fetcher *self, const GString *body, const char *charset, unsigned *repairs,
                     GError **error)
{
    unsigned earlier_repairs = *repairs;
    xmlDoc *document =
        xml_parse_repairing(XML_KIND_REPLY, body->str, body->len, charset, repairs, error);
    g_autoptr(GString) bare = document || (*error)->code == ERROR_XML_LIMIT
                                  ? NULL
                                  : xml_without_stray_text(body->str, body->len, TOP_ELEMENTS);
    if (!bare)
        return document;
    g_clear_error(error);
    *repairs = earlier_repairs;
    document = xml_parse_repairing(XML_KIND_REPLY, bare->str, bare->len, charset, repairs, error);
    if (document && !self->has_told_of_stray_text)
        log_line("%s: it sends other text around its XML, which is passed over",
                 self->options.settings->label);
    self->has_told_of_stray_text |= document != NULL;
    return document;
}

xmlDoc *xml_fetcher_get(xml_fetcher *fetcher, const char *query, unsigned *repairs, GError **error)
{
    const char *base = fetcher->options.settings->url;
    g_autofree char *url = g_strconcat(base,
                                       !query              ? NULL
                                       : strchr(base, '?') ? "&"
                                                           : "?",
                                       query, NULL);
    http_reply reply = get_with_retries(fetcher, url);
    fetcher->status = reply.failure ? 0 : reply.status;
    g_autoptr(GError) fault = NULL;
    /* Only OAI-PMH requests have a query, and their replies are UTF-8 whatever the header says. */
    g_autofree char *labelled = query ? NULL : charset_in_xml_media_type(reply.type);
    const char *configured = fetcher->options.settings->charset;
    xmlDoc *document =
        reply.failure || reply.location || reply.status >= HTTP_SERVER_ERROR || is_html(reply.body)
            ? NULL
            : parse(fetcher, reply.body, configured ? configured : labelled, repairs, &fault);
    if (document)
        return document;
    if (reply.failure)
        error_set(error, "%s", reply.failure);
    else if (reply.location)
        error_set(error, "it redirects to %s; if that is right, put it in the config",
                  without_secrets(fetcher->options.arena, reply.location));
    else if (reply.status != HTTP_OK)
        error_set(error, "it answers with HTTP %ld", reply.status);
    else if (fault)
        error_set(error, "its reply is %s: %s", xml_fault_name(fault), fault->message);
    else
        error_set(error, "it sends an HTML page in place of XML");
    return NULL;
}

bool xml_fetcher_refuse(const xml_fetcher *fetcher, const xmlDoc *document, const char *wanted,
                        GError **error)
{
    if (fetcher->status != HTTP_OK)
        return error_fail(error, "it answers with HTTP %ld", fetcher->status);
    return error_fail(error, "its reply is <%s>, and not %s", xmlDocGetRootElement(document)->name,
                      wanted);
}
