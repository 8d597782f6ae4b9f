/* /api/openapi.json: the file of that name, with what depends on the gateway and the caller. */
#include "gateway/frontends/api/api.h"
#include "gateway/frontends/api/request.h"

static const char description[] = {
#include "openapi.json.inc"
};

static json_t *component(const json_t *document, const char *kind, const char *name)
{
    return json_object_get(json_object_get(json_object_get(document, "components"), kind), name);
}

static void add_name(json_t *schema, const char *name)
{
    json_array_append_new(json_object_get(schema, "enum"), json_string(name));
}

static void add_names(const json_t *document, const config *settings)
{
    for (guint i = 0; i < settings->databases->len; i++)
        add_name(component(document, "schemas", "DatabaseName"),
                 ((const database_settings *)settings->databases->pdata[i])->name);
    for (guint i = 0; i < settings->everything.sources->len; i++)
        add_name(component(document, "schemas", "SourceName"),
                 ((const source_settings *)settings->everything.sources->pdata[i])->name);
}

void api_description_serve(exchange *exchange)
{
    const config *settings = exchange->caller.config;
    json_t *document = json_loadb(description, sizeof description, 0, NULL);
    json_object_set_new(json_object_get(document, "info"), "version", json_string(PACKAGE_VERSION));
    json_object_set_new(document, "servers", json_pack("[{s:s}]", "url", exchange->http->base_url));
    json_object_set_new(json_object_get(component(document, "parameters", "count"), "schema"),
                        "maximum", json_integer((json_int_t)settings->limits.page_size));
    add_names(document, settings);
    if (!config_has_users(settings)) {
        json_object_del(document, "security");
        json_object_del(json_object_get(document, "components"), "securitySchemes");
    }
    api_write_document(exchange, document);
    http_message_finish(exchange->http, HTTP_OK, JSON_TYPE);
}
