#include "gateway/server/routes.h"

#include "base/text.h"
#include "gateway/protocol/feed.h"
#include "gateway/protocol/oai/provider.h"
#include "gateway/protocol/pages/pages.h"
#include "gateway/protocol/pages/site.h"
#include "gateway/protocol/sru.h"
#include "gateway/protocol/status.h"

#include <string.h>

#define READ_ONLY "GET HEAD"

static void serve_health(exchange *exchange)
{
    exchange_say(exchange, HTTP_OK, "ok");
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
    {"/openurl", false, READ_ONLY " POST", openurl_serve},
    {"/request", false, READ_ONLY, request_page_serve},
    {"/resolvers", false, READ_ONLY " POST", site_serve_choice},
    {"/record", false, READ_ONLY, record_page_serve},
    {"/export", false, READ_ONLY, export_serve},
    {"/integrate", false, READ_ONLY, integrate_page_serve},
    {"/assets", true, READ_ONLY, site_serve_asset},
    {"/health", false, READ_ONLY, serve_health},
    {"", false, READ_ONLY, search_page_serve},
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
