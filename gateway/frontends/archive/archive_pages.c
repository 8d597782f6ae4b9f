#include "gateway/frontends/archive/archive_pages.h"

#include "base/io/log.h"
#include "base/text/text.h"
#include "gateway/frontends/kept_versions.h"
#include "gateway/frontends/web/site.h"

/* Only letters beyond ASCII are decoded, so that the text still names the same address. */
static json_t *address_for_readers(const char *url)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = url; *at; at++) {
        bool is_encoded = *at == '%' && g_ascii_xdigit_value(at[1]) >= 8 && g_ascii_isxdigit(at[2]);
        g_string_append_c(
            text, (char)(is_encoded ? g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2])
                                    : *at));
        at += is_encoded ? strlen("XX") : 0;
    }
    bool is_readable =
        g_utf8_validate(text->str, -1, NULL) && !text_matches("[\\pC\\pZ]", text->str);
    return site_text(is_readable ? text->str : url);
}

static json_t *copy_values(exchange *exchange, const char *heading, const kept_copy *copy)
{
    const warc_capture *capture = &copy->capture;
    return json_pack("{s:s, s:o, s:o, s:s, s:b}", "heading", heading, "original",
                     site_text(capture->url), "address", address_for_readers(capture->url), "when",
                     kept_time_for_readers(exchange->arena, capture->date), "is_cut",
                     capture->is_truncated);
}

static void send_form(exchange *exchange, unsigned status, const char *heading, json_t *values)
{
    json_object_set_new(values, "heading", json_string(heading));
    site_reply(exchange, status, "archive", values);
}

void archive_page_send_home(exchange *exchange, const kept_site *sites)
{
    json_t *all = json_array();
    for (const kept_site *each = sites; each; each = each->next)
        json_array_append_new(all, json_pack("{s:s, s:o, s:s}", "original", each->site->url,
                                             "address", address_for_readers(each->site->url),
                                             "label", source_title(each->source)));
    send_form(exchange, HTTP_OK, translate(exchange->language, "Kept copies"),
              json_pack("{s:o, s:b}", "sites", all, "is_closed", !sites));
}

void archive_page_send_not_kept(exchange *exchange, const archive_request *request)
{
    if (!site_is_asked_by_browser(exchange)) {
        http_message_send_text(exchange->http, HTTP_NOT_FOUND,
                               "No copy of that is kept, or none is open to you.");
        return;
    }
    bool is_address = text_is_web_address(request->target) && request->kind != WANTS_UNKNOWN;
    send_form(exchange, HTTP_NOT_FOUND, translate(exchange->language, "No copy was found"),
              json_pack("{s:o, s:s?}", "sought", address_for_readers(request->target), "live",
                        is_address ? request->target : NULL));
}

void archive_page_send_failure(exchange *exchange, const char *cause)
{
    log_line("cannot serve a kept copy: %s", cause);
    http_message_discard_reply(exchange->http);
    if (site_is_asked_by_browser(exchange))
        site_reply_message(exchange, HTTP_SERVER_ERROR,
                           translate(exchange->language, "The copy could not be read"),
                           translate(exchange->language,
                                     "Try again later. If that does not help, tell the library."));
    else
        http_message_send_text(exchange->http, HTTP_SERVER_ERROR,
                               "The copy could not be read. The gateway's log says why.");
}

void archive_page_write_versions(exchange *exchange, kept_list copies)
{
    const char *root = exchange_root(exchange);
    kept_list documents = {arena_array(exchange->arena, kept_copy, copies.count), 0};
    for (size_t i = 0; i < copies.count; i++)
        if (copies.items[i].capture.status == HTTP_OK)
            documents.items[documents.count++] = copies.items[i];
    json_t *values =
        copy_values(exchange, translate(exchange->language, "Kept copies"), copies.items);
    json_object_set_new(values, "versions",
                        kept_versions_add_times(kept_versions_as_json(
                            exchange->arena, root, documents.count ? documents : copies)));
    site_render(exchange, "archive-versions", values);
    http_message_begin(exchange->http, HTTP_OK, HTML_TYPE);
}

void archive_page_send_file(exchange *exchange, const kept_copy *copy, unsigned status)
{
    const warc_capture *capture = &copy->capture;
    json_t *values = copy_values(exchange, translate(exchange->language, "Kept copy"), copy);
    json_object_update_new(
        values,
        json_pack("{s:s, s:b, s:o, s:o, s:s, s:s}", "file",
                  kept_copy_link(exchange->arena, exchange_root(exchange), copy, EXACT_FLAG),
                  "is_image", text_after(capture->media_type, "image/") != NULL, "type",
                  site_text(capture->media_type), "size",
                  site_text(arena_take(exchange->arena, g_format_size(capture->size))), "md5",
                  capture->md5, "sha256", capture->sha256));
    site_reply(exchange, status, "archive-file", values);
}

static const char *render_mark(exchange *exchange, const char *name, const kept_copy *copy)
{
    GString *mark = g_string_new(NULL);
    site_render_part(exchange, name, copy_values(exchange, "", copy), mark);
    return g_strchomp(arena_take(exchange->arena, g_string_free(mark, false)));
}

copy_marks archive_page_marks(exchange *exchange, const kept_copy *copy)
{
    return (copy_marks){render_mark(exchange, "archive-label", copy),
                        render_mark(exchange, "archive-notice", copy)};
}
