#include "gateway/server/routes.h"

#include "base/text/text.h"
#include "gateway/config/rights.h"
#include "gateway/frontends/api/api.h"
#include "gateway/frontends/archive/archive.h"
#include "gateway/frontends/feed/feed.h"
#include "gateway/frontends/oai/provider.h"
#include "gateway/frontends/sru/sru.h"
#include "gateway/frontends/web/language_choice.h"
#include "gateway/frontends/web/metrics.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/refusal_page.h"
#include "gateway/frontends/web/resolver_choice.h"
#include "gateway/frontends/web/sign_in_page.h"
#include "gateway/frontends/web/site.h"

#include <string.h>

#define READ_ONLY "GET HEAD"

static void serve_health(exchange *exchange)
{
    http_message_send_text(exchange->http, HTTP_OK, "ok");
}

static void serve_nothing(exchange *exchange)
{
    http_message_send_text(exchange->http, HTTP_NOT_FOUND,
                           "There is nothing here. SRU is at %s/sru", exchange->http->base_url);
}

/* A browser's request for an unknown path is authenticated, since its page names the user. */
static const route unknown_page = {"other",     NULL,          serve_nothing, AS_PAGE,
                                   FOR_CALLERS, NAMES_NOTHING, NULL};

static const route routes[] = {
    {"/sru", READ_ONLY " POST", sru_serve, AS_SRU, FOR_CALLERS, NAMES_DATABASE, sru_find_token},
    {"/api/search", READ_ONLY " POST", api_search_serve, AS_DATA, FOR_CALLERS, NAMES_IN_FORM,
     api_find_token},
    {"/api/record", READ_ONLY, api_record_serve, AS_DATA, FOR_CALLERS, NAMES_IN_FORM,
     api_find_token},
    {"/api/openapi.json", READ_ONLY, api_description_serve, AS_DATA, FOR_CALLERS, NAMES_IN_FORM,
     api_find_token},
    {"/api", READ_ONLY " POST", api_serve_nothing, AS_DATA, FOR_ANYONE, NAMES_FILE, NULL},
    {"/oai", READ_ONLY " POST", oai_serve, AS_DATA, FOR_CALLERS, NAMES_DATABASE, NULL},
    {"/feed", READ_ONLY, feed_serve, AS_DATA, FOR_CALLERS, NAMES_DATABASE, NULL},
    {"/opensearch", READ_ONLY, opensearch_serve, AS_DATA, FOR_CALLERS, NAMES_DATABASE, NULL},
    {"/openurl", READ_ONLY " POST", openurl_serve, AS_PAGE, FOR_CALLERS, NAMES_NOTHING, NULL},
    {"/archive", READ_ONLY, archive_serve, AS_PAGE, FOR_CALLERS, NAMES_FILE, NULL},
    {"/request", READ_ONLY, request_page_serve, AS_PAGE, FOR_CALLERS, NAMES_NOTHING, NULL},
    {"/resolvers", READ_ONLY " POST", resolver_choice_serve, AS_PAGE, FOR_CALLERS, NAMES_NOTHING,
     NULL},
    {"/record", READ_ONLY, record_page_serve, AS_PAGE, FOR_CALLERS, NAMES_IN_FORM, NULL},
    {"/export", READ_ONLY, export_serve, AS_PAGE, FOR_CALLERS, NAMES_IN_FORM, NULL},
    {"/browse", READ_ONLY, browse_page_serve, AS_PAGE, FOR_CALLERS, NAMES_IN_FORM, NULL},
    {"/subjects", READ_ONLY, subjects_page_serve, AS_PAGE, FOR_CALLERS, NAMES_IN_FORM, NULL},
    {"/integrate", READ_ONLY, integrate_page_serve, AS_PAGE, FOR_CALLERS, NAMES_IN_FORM, NULL},
    {"/describe", READ_ONLY " POST", describe_page_serve, AS_PAGE, FOR_DESCRIBERS, NAMES_NOTHING,
     NULL},
    {"/sign-in", READ_ONLY " POST", sign_in_serve, AS_PAGE, FOR_CALLERS, NAMES_NOTHING, NULL},
    {"/sign-out", READ_ONLY " POST", sign_out_serve, AS_PAGE, FOR_CALLERS, NAMES_NOTHING, NULL},
    {"/language", READ_ONLY, language_choice_serve, AS_PAGE, FOR_ANYONE, NAMES_NOTHING, NULL},
    {"/status", READ_ONLY, status_serve, AS_PAGE, FOR_MONITORS, NAMES_NOTHING, NULL},
    {"/metrics", READ_ONLY, metrics_serve, AS_DATA, FOR_MONITORS, NAMES_NOTHING, NULL},
    {"/assets", READ_ONLY, site_serve_asset, AS_DATA, FOR_ANYONE, NAMES_FILE, NULL},
    {"/health", READ_ONLY, serve_health, AS_DATA, FOR_ANYONE, NAMES_NOTHING, NULL},
    {"", READ_ONLY, search_page_serve, AS_PAGE, FOR_CALLERS, NAMES_IN_FORM, NULL},
};

static void send_allowed_methods(exchange *exchange, const char *methods)
{
    g_autoptr(GString) allowed = g_string_new(methods);
    g_string_replace(allowed, " ", ", ", 0);
    http_message_add_header(exchange->http, "Allow", arena_strdup(exchange->arena, allowed->str));
    http_message_send_text(
        exchange->http, g_str_equal(exchange->http->method, "OPTIONS") ? HTTP_OK : HTTP_BAD_METHOD,
        "The methods here are %s.", allowed->str);
}

bool routes_take_upload(const char *path)
{
    return text_is_one_of(path, "/describe /describe/");
}

const route *routes_find(exchange *exchange, const char *path)
{
    path = arena_strndup(exchange->arena, path, strlen(path) - g_str_has_suffix(path, "/"));
    exchange->path = path;
    for (const route *each = routes; each < routes + G_N_ELEMENTS(routes); each++) {
        const char *rest = text_after(path, each->path);
        bool takes_name = each->naming == NAMES_FILE || each->naming == NAMES_DATABASE;
        if (!rest || (*rest && !(takes_name && *rest == '/')))
            continue;
        exchange->name = rest + (*rest == '/');
        exchange->language = each->reply == AS_PAGE ? language_choice_of(exchange) : NULL;
        if (text_is_one_of(exchange->http->method, each->methods))
            return each;
        send_allowed_methods(exchange, each->methods);
        return NULL;
    }
    if (site_is_asked_by_browser(exchange))
        return &unknown_page;
    serve_nothing(exchange);
    return NULL;
}

static bool form_names_withheld(const exchange *exchange)
{
    parameters given = http_message_parameters(exchange->http);
    const char *database = parameters_get(&given, "db");
    const char *source = parameters_get(&given, "source");
    return rights_withhold(exchange->caller.config, database ? database : "") ||
           (source && rights_withhold(exchange->caller.config, source));
}

/* A database that the caller may not use is missing from its config, so no front end could serve
 * it. Refusing it here only gives a clearer reason, and lets the client be asked for a password. */
static const char *find_refusal(const route *route, const exchange *exchange)
{
    if (route->audience == FOR_MONITORS && !exchange->caller.is_monitor)
        return config_has_proxy(exchange->caller.config)
                   ? "With public-url: or proxies:, this is shown only to the groups in monitors:"
                   : "This is shown only on the gateway's own machine, and to the groups in "
                     "monitors:";
    if (route->audience == FOR_DESCRIBERS && !caller_may_describe(&exchange->caller))
        return "This is only for the groups that describe: allows";
    if (!exchange->caller.config->is_restricted || route->naming < NAMES_DATABASE ||
        !(route->naming == NAMES_IN_FORM
              ? form_names_withheld(exchange)
              : rights_withhold(exchange->caller.config, exchange->name)))
        return NULL;
    return exchange->caller.user ? "Your groups may not use this" : "This is not open to everyone";
}

void routes_serve(const route *route, exchange *exchange)
{
    const config *settings = exchange->caller.config;
    if (!exchange->refusal && (exchange->refusal = find_refusal(route, exchange))) {
        bool could_sign_in = caller_could_sign_in(&exchange->caller) &&
                             (route->audience != FOR_MONITORS || settings->access.monitors);
        exchange->refusal_status = could_sign_in ? HTTP_UNAUTHORIZED : HTTP_FORBIDDEN;
    }
    if (exchange->refusal_status == HTTP_UNAUTHORIZED)
        refusal_add_challenge(exchange, !route->find_token);
    if (exchange->refusal && route->reply != AS_SRU)
        http_message_send_text(exchange->http, exchange->refusal_status, "%s", exchange->refusal);
    else
        route->serve(exchange);
}
