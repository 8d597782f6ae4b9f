#include "gateway/frontends/exchange.h"

#include "base/text/text.h"

#include <string.h>

void exchange_add_header(exchange *exchange, const char *name, const char *value)
{
    g_ptr_array_add(exchange->headers, (char *)name);
    g_ptr_array_add(exchange->headers, (char *)value);
}

void exchange_on_end(exchange *exchange, loop_fn *release, void *context)
{
    exchange->release = release;
    exchange->release_context = context;
}

void exchange_drop_page(exchange *exchange)
{
    tasks_discard(searcher_tasks(exchange->searcher), exchange->page_memory,
                  (GDestroyNotify)page_free, g_steal_pointer(&exchange->page));
    exchange->page_memory = 0;
}

void exchange_clear(exchange *exchange)
{
    if (exchange->release)
        exchange->release(exchange->release_context);
    exchange_drop_page(exchange);
    g_string_free(exchange->body, true);
    g_string_free(exchange->reply, true);
    g_ptr_array_unref(exchange->headers);
}

void exchange_begin(exchange *exchange, unsigned status, const char *content_type)
{
    if (exchange->status)
        return;
    exchange->status = status;
    exchange_add_header(exchange, "Content-Type", content_type);
    exchange_add_header(exchange, "X-Content-Type-Options", "nosniff");
}

bool exchange_take_back(exchange *exchange)
{
    if (exchange->is_unfinished)
        return false;
    exchange->status = 0;
    g_string_truncate(exchange->reply, 0);
    g_ptr_array_set_size(exchange->headers, 0);
    return true;
}

void exchange_break_off(exchange *exchange)
{
    exchange->abandon = NULL;
    exchange->has_more(exchange);
}

void exchange_finish(exchange *exchange, unsigned status, const char *content_type)
{
    exchange_begin(exchange, status, content_type);
    exchange->abandon = NULL;
    exchange->is_unfinished = false;
    exchange->has_more(exchange);
}

void exchange_flush(exchange *exchange, const char *content_type)
{
    /* Otherwise nginx would hold it back. */
    if (!exchange->status)
        exchange_add_header(exchange, "X-Accel-Buffering", "no");
    exchange_begin(exchange, HTTP_OK, content_type);
    exchange->is_unfinished = true;
    exchange->has_more(exchange);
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

void exchange_postpone(exchange *exchange, unsigned status, milliseconds wait, const char *reason)
{
    exchange_add_header(exchange, "Retry-After",
                        arena_printf(exchange->arena, "%" G_GINT64_FORMAT, wait / 1000 + 1));
    exchange_say(exchange, status, "%s", reason);
}

const char *exchange_cookie(const exchange *exchange, const char *name)
{
    arena *arena = exchange->arena;
    const char *all = arena_printf(arena, "; %s", exchange->header(exchange, "Cookie"));
    const char *found = strstr(all, arena_printf(arena, " %s=", name));
    found = found ? strchr(found, '=') + 1 : NULL;
    return found ? arena_strndup(arena, found, strcspn(found, "; ")) : NULL;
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

void exchange_read_form(const exchange *exchange, parameters *given)
{
    parameters_add_form(given, exchange->query, strlen(exchange->query), NULL);
    if (!g_str_equal(exchange->method, "POST"))
        return;
    /* A form that was typed into a file ends in a line break. */
    const char *form = exchange->body->str;
    size_t length = exchange->body->len;
    while (length > 0 && g_ascii_isspace(form[length - 1]))
        length--;
    parameters_add_form(given, form, length, exchange_charset(exchange));
}

static void set_header(exchange *self, const char *name, const char *value)
{
    for (guint i = 0; i < self->headers->len; i += 2)
        if (g_str_equal(self->headers->pdata[i], name))
            g_ptr_array_remove_range(self->headers, i, 2);
    exchange_add_header(self, name, value);
}

void exchange_add_state_headers(exchange *exchange, const result_page *page)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        if (report_is_complete(report))
            continue;
        g_string_append(missing, missing->len > 0 ? ", " : "");
        g_string_append_uri_escaped(missing, report->source->name, NULL, false);
        g_string_append_printf(missing, "=%s",
                               report->state == SOURCE_OK ? "partial" : report_state_name(report));
    }
    if (missing->len > 0)
        set_header(exchange, "Srugate-Incomplete", arena_strdup(exchange->arena, missing->str));
    if (page->set.rerun)
        set_header(exchange, "Srugate-Rerun", "true");
}

const char *exchange_url(const exchange *exchange, const char *service, const char *name)
{
    g_autofree char *escaped = g_uri_escape_string(name, NULL, false);
    return arena_printf(exchange->arena, "%s/%s%s%s", exchange->base_url, service, *name ? "/" : "",
                        escaped);
}

const char *exchange_database_url(const exchange *exchange, const database_settings *database)
{
    return exchange_url(exchange, "sru", database->name);
}

link_resolver exchange_resolver(const exchange *exchange, const database_settings *database)
{
    return config_resolver(exchange->config, database, exchange->arena, exchange->base_url);
}
