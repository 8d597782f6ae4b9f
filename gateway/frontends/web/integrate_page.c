/* /integrate: what a query becomes at each source, and the requests that send it. */
#include "backends/sru/requests.h"
#include "base/text/form.h"
#include "base/text/text.h"
#include "cql/to_cql.h"
#include "gateway/frontends/web/causes.h"
#include "gateway/frontends/web/form_values.h"
#include "gateway/frontends/web/pages.h"

/* An integrator needs a diagnostic's own words too, which follow the plain cause. */
static json_t *translation_values(const exchange *exchange, const source_settings *settings,
                                  const cql_query *query)
{
    source *each = searcher_source(exchange->services->searcher, settings);
    g_autoptr(diag) problem = NULL;
    cursor *search = each->backend->translate(each, &(source_query){.query = query}, &problem);
    g_autofree char *fault = problem ? diag_message(problem) : NULL;
    g_autofree char *language = g_ascii_strup(each->backend->language, -1);
    json_t *values = json_pack(
        "{s:s, s:s, s:s?, s:s, s:o, s:o}", "name", settings->name, "label", source_title(settings),
        "cause", problem ? cause_of_problem(exchange, problem) : NULL, "language", language,
        "native", site_text(search ? search->native : NULL), "refusal", site_text(fault));
    if (search)
        each->backend->release(search);
    return values;
}

static json_t *soap_example(arena *arena, const char *query)
{
    const char *asked[] = {"query", query, "maximumRecords", "10", "recordSchema", "marcxml", NULL};
    return json_string(remote_envelope(arena, REMOTE_1_2, "searchRetrieve", asked));
}

static const char *api_search_url(const exchange *exchange, const database_settings *database,
                                  const char *parameter, const char *query)
{
    g_autoptr(GString) url = g_string_new(exchange_url(exchange, "api", "search"));
    form_add_to_address(url, parameter, query);
    form_add_to_address(url, "db", database->name);
    return arena_strdup(exchange->arena, url->str);
}

static json_t *api_values(const exchange *exchange, const database_settings *database)
{
    return json_pack("{s:s, s:s, s:s}", "example",
                     api_search_url(exchange, database, "query", "history"), "record",
                     exchange_url(exchange, "api", "record"), "description",
                     exchange_url(exchange, "api", "openapi.json"));
}

static json_t *query_values(exchange *exchange, const database_settings *database, const char *text)
{
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &exchange->caller.config->cql, &problem);
    g_autofree char *fault = problem ? diag_message(problem) : NULL;
    if (!query)
        return json_pack("{s:s, s:o}", "fault", cause_of_problem(exchange, problem), "details",
                         site_text(fault));
    json_t *translations = json_array();
    for (guint i = 0; i < database->sources->len; i++)
        json_array_append_new(translations,
                              translation_values(exchange, database->sources->pdata[i], query));
    g_autofree char *strict = cql_to_cql(query);
    g_autofree char *escaped = g_uri_escape_string(text, NULL, false);
    return json_pack("{s:o, s:o, s:s, s:o, s:s}", "cql", site_text(strict), "translations",
                     translations, "sru",
                     arena_printf(exchange->arena,
                                  "%s?version=1.2&operation=searchRetrieve&query=%s&maximumRecords="
                                  "10&recordSchema=marcxml",
                                  exchange_database_url(exchange, database), escaped),
                     "soap", soap_example(exchange->arena, text), "json",
                     api_search_url(exchange, database, "cql", text));
}

static json_t *list_repositories(const exchange *exchange, const database_settings *database)
{
    json_t *urls = json_array();
    for (guint i = 0; i < database->sources->len; i++) {
        const source_settings *each = database->sources->pdata[i];
        if (source_is_store(each))
            json_array_append_new(urls, json_string(exchange_url(exchange, "oai", each->name)));
    }
    return urls;
}

/* A server that listens on every address is reached by the same host as the pages. */
static const char *z3950_host(const exchange *exchange)
{
    const char *host = exchange->caller.config->z3950_listen.host;
    g_autoptr(GUri) own = g_uri_parse(exchange->http->base_url, G_URI_FLAGS_NONE, NULL);
    return own && text_is_one_of(host, "0.0.0.0 ::")
               ? arena_strdup(exchange->arena, g_uri_get_host(own))
               : host;
}

/* It is in the form that yaz-client and ZOOM take. It is NULL if the config names no port, or if
 * "Default" is a database's own name and so cannot stand for all sources. */
static const char *z3950_address(const exchange *exchange, const database_settings *database)
{
    const config *settings = exchange->caller.config;
    if (settings->z3950_listen.port == 0 ||
        (!*database->name && config_database(settings->whole, "Default")))
        return NULL;
    const char *host = z3950_host(exchange);
    return arena_printf(exchange->arena, strchr(host, ':') ? "%s:[%s]:%d/%s" : "%s:%s:%d/%s",
                        settings->access.certificate ? "ssl" : "tcp", host,
                        settings->z3950_listen.port, *database->name ? database->name : "Default");
}

void integrate_page_serve(exchange *exchange)
{
    search_form form = search_form_read(exchange);
    const database_settings *database = form.database;
    const char *text = parameters_get(&form.given, "query");
    json_t *values = json_pack("{s:s, s:s?, s:o, s:o, s:s, s:s, s:s, s:o}", "heading",
                               translate(exchange->language, "For integrators"), "query", text,
                               "fault", site_text(form_fault(&form)), "databases",
                               form_databases(exchange->caller.config, database), "address",
                               exchange_database_url(exchange, database), "opensearch",
                               exchange_url(exchange, "opensearch", database->name), "openurl",
                               exchange_url(exchange, "openurl", ""), "repositories",
                               list_repositories(exchange, database));
    json_object_set_new(values, "api", api_values(exchange, database));
    json_object_set_new(values, "z3950", site_text(z3950_address(exchange, database)));
    if (text && !form.problem)
        json_object_update_new(values, query_values(exchange, database, text));
    site_reply(exchange, HTTP_OK, "integrate", values);
}
