#include "gateway/protocol/exchange.h"

#include "base/text.h"

#include <string.h>

void exchange_add_header(exchange *exchange, const char *name, const char *value)
{
    g_ptr_array_add(exchange->headers, (char *)name);
    g_ptr_array_add(exchange->headers, (char *)value);
}

void exchange_finish(exchange *exchange, unsigned status, const char *content_type)
{
    exchange->status = status;
    exchange->abandon = NULL;
    exchange_add_header(exchange, "Content-Type", content_type);
    exchange_add_header(exchange, "X-Content-Type-Options", "nosniff");
    exchange->finished(exchange);
}

void exchange_say(exchange *exchange, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *line = text_one_line(message);
    g_string_printf(exchange->reply, "%s\n", line);
    exchange_finish(exchange, status, "text/plain; charset=utf-8");
}

bool exchange_has_type(const exchange *exchange, const char *types)
{
    const char *type = exchange->content_type;
    return text_is_one_of(arena_strndup(exchange->arena, type, strcspn(type, "; ")), types);
}

const char *exchange_charset(const exchange *exchange)
{
    const char *found = strcasestr(exchange->content_type, "charset=");
    if (!found)
        return NULL;
    const char *name = found + strlen("charset=");
    name += *name == '"';
    return arena_strndup(exchange->arena, name, strcspn(name, "\"; "));
}

const char *exchange_database_url(const exchange *exchange, const database_settings *database)
{
    g_autofree char *name = g_uri_escape_string(database->name, NULL, false);
    return arena_printf(exchange->arena, "%s/sru%s%s", exchange->base_url, *name ? "/" : "", name);
}

const char *exchange_resolver(const exchange *exchange)
{
    return config_resolver(searcher_config(exchange->searcher), exchange->arena,
                           exchange->base_url);
}
