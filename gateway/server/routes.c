#include "gateway/server/routes.h"

#include "backends/backends.h"
#include "base/text.h"
#include "gateway/protocol/feed.h"
#include "gateway/protocol/oai/provider.h"
#include "gateway/protocol/sru.h"
#include "gateway/protocol/status.h"

#include <string.h>

#define READ_ONLY "GET HEAD"

static void serve_health(exchange *exchange)
{
    exchange_say(exchange, HTTP_OK, "ok");
}

static void serve_index(exchange *exchange)
{
    const config *settings = searcher_config(exchange->searcher);
    g_string_printf(exchange->reply, PACKAGE_STRING " answers SRU and SRW at:\n\n%s\n",
                    exchange_database_url(exchange, &settings->everything));
    for (guint i = 0; i < settings->databases->len; i++)
        g_string_append_printf(exchange->reply, "%s\n",
                               exchange_database_url(exchange, settings->databases->pdata[i]));
    g_string_append(exchange->reply,
                    "\nWith /feed for /sru, each gives RSS. Stores answer OAI-PMH at:\n\n");
    for (guint i = 0; i < settings->everything.sources->len; i++) {
        const source_settings *each = settings->everything.sources->pdata[i];
        if (backend_for(each) == &backend_store)
            g_string_append_printf(exchange->reply, "%s\n",
                                   exchange_url(exchange, "oai", each->name));
    }
    exchange_finish(exchange, HTTP_OK, "text/plain; charset=utf-8");
}

static void serve_openurl(exchange *exchange)
{
    exchange_say(exchange, HTTP_NOT_FOUND,
                 "This gateway has no link resolver. Its administrator can name one with "
                 "\"resolver:\" in the config.");
}

static const struct {
    const char *path;
    bool takes_name;
    const char *methods;
    exchange_fn *serve;
} routes[] = {
    {"/sru", true, READ_ONLY " POST", sru_serve},
    {"/oai", true, READ_ONLY " POST", oai_serve},
    {"/feed", true, READ_ONLY, feed_serve},
    {"/opensearch", true, READ_ONLY, opensearch_serve},
    {"/status", false, READ_ONLY, status_serve},
    {"/openurl", false, READ_ONLY " POST", serve_openurl},
    {"/health", false, READ_ONLY, serve_health},
    {"", false, READ_ONLY, serve_index},
};

static void refuse_method(exchange *exchange, const char *methods)
{
    g_autoptr(GString) allowed = g_string_new(methods);
    g_string_replace(allowed, " ", ", ", 0);
    exchange_add_header(exchange, "Allow", arena_strdup(exchange->arena, allowed->str));
    exchange_say(exchange, HTTP_BAD_METHOD, "The methods here are %s.", allowed->str);
}

void routes_dispatch(exchange *exchange, const char *path)
{
    path = arena_strndup(exchange->arena, path, strlen(path) - g_str_has_suffix(path, "/"));
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        const char *rest = text_after(path, routes[i].path);
        if (!rest || (*rest && !(routes[i].takes_name && *rest == '/')))
            continue;
        exchange->name = rest + (*rest == '/');
        if (text_is_one_of(exchange->method, routes[i].methods))
            routes[i].serve(exchange);
        else
            refuse_method(exchange, routes[i].methods);
        return;
    }
    exchange_say(exchange, HTTP_NOT_FOUND, "There is nothing here. SRU is at %s/sru",
                 exchange->base_url);
}
