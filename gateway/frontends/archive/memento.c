#include "gateway/frontends/archive/memento.h"

#include "base/text/web_address.h"
#include "base/timestamp.h"

#include <curl/curl.h>

#define LINK_FORMAT "application/link-format"

/* A proxy has little room for headers, so a longer address is given no links to other copies. */
enum { LONGEST_REPEATED_ADDRESS = 250 };

bool memento_read_date(const char *text, gint64 *date)
{
    *date = curl_getdate(text, NULL);
    return *date != -1 &&
           g_regex_match_simple("^\\w{3}, \\d\\d? \\w{3} \\d{4} \\d\\d:\\d\\d:\\d\\d GMT$", text,
                                G_REGEX_RAW, 0);
}

static const char *escaped_base(const exchange *exchange)
{
    return arena_take(exchange->arena, web_address_encode(exchange->http->base_url));
}

static void append_common_links(GString *out, const exchange *exchange, kept_list copies,
                                const char *separator, const char *timemap_relation)
{
    const char *base = escaped_base(exchange);
    g_autofree char *url = web_address_encode(copies.items[0].capture.url);
    g_string_append_printf(out, "<%s>; rel=\"original\"%s", url, separator);
    g_string_append_printf(out, "<%s/archive/%s>; rel=\"timegate\"%s", base, url, separator);
    g_string_append_printf(
        out, "<%s/archive/timemap/link/%s>; rel=\"%s\"; type=\"%s\"; from=\"%s\"; until=\"%s\"",
        base, url, timemap_relation, LINK_FORMAT,
        timestamp_write_for_http(exchange->arena, copies.items[0].capture.date),
        timestamp_write_for_http(exchange->arena, copies.items[copies.count - 1].capture.date));
}

/* `chosen` may be NULL. */
static void append_memento_link(GString *out, const char *base, kept_list copies,
                                const kept_copy *copy, const kept_copy *chosen)
{
    g_autoptr(arena) scratch = arena_new();
    g_string_append_printf(
        out, "<%s>; rel=\"%s%s%s%smemento\"; datetime=\"%s\"",
        kept_copy_link(scratch, base, copy, ""), copy == copies.items ? "first " : "",
        copy == &copies.items[copies.count - 1] ? "last " : "", copy + 1 == chosen ? "prev " : "",
        chosen && copy == chosen + 1 ? "next " : "",
        timestamp_write_for_http(scratch, copy->capture.date));
}

void memento_add_links(exchange *exchange, kept_list copies, const kept_copy *chosen)
{
    GString *links = g_string_new(NULL);
    append_common_links(links, exchange, copies, ", ", "timemap");
    bool is_short = strlen(chosen->capture.url) <= LONGEST_REPEATED_ADDRESS;
    for (size_t i = 0; i < copies.count && is_short; i++)
        if (i == 0 || i + 1 == copies.count || ABS(&copies.items[i] - chosen) <= 1)
            append_memento_link(g_string_append(links, ", "), escaped_base(exchange), copies,
                                &copies.items[i], chosen);
    http_message_add_header(exchange->http, "Link",
                            arena_take(exchange->arena, g_string_free(links, false)));
}

void memento_add_date(exchange *exchange, const kept_copy *copy)
{
    http_message_add_header(exchange->http, "Memento-Datetime",
                            timestamp_write_for_http(exchange->arena, copy->capture.date));
}

void memento_write_timemap(exchange *exchange, kept_list copies)
{
    GString *out = exchange->http->reply;
    const char *base = escaped_base(exchange);
    append_common_links(out, exchange, copies, ",\n", "self");
    for (size_t i = 0; i < copies.count; i++)
        append_memento_link(g_string_append(out, ",\n"), base, copies, &copies.items[i], NULL);
    g_string_append_c(out, '\n');
    http_message_begin(exchange->http, HTTP_OK, LINK_FORMAT);
}
