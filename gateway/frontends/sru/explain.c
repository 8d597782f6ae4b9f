#include "gateway/frontends/sru/explain.h"

#include "gateway/frontends/opac_record.h"
#include "gateway/search/sort_keys.h"
#include "records/formats/formats.h"

#include <string.h>

#define ZEEREX "http://explain.z3950.org/dtd/2.0/"

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

typedef struct {
    const exchange *exchange;
    const sru_request *request;
    const database_settings *database;
    const config *config;
} explained_database;

/* A feature is listed if some source of the database can take its sample query. */
static const struct {
    const char *type;
    const char *name;
    const char *query;
} features[] = {
    {"relation", "=", "title = a"},
    {"relation", "==", "title == a"},
    {"relation", "adj", "title adj \"a b\""},
    {"relation", "all", "title all \"a b\""},
    {"relation", "any", "title any \"a b\""},
    {"relation", "<>", "date <> 2000"},
    {"relation", "<", "date < 2000"},
    {"relation", "<=", "date <= 2000"},
    {"relation", ">", "date > 2000"},
    {"relation", ">=", "date >= 2000"},
    {"relation", "within", "date within \"2000 2001\""},
    {"relation", "encloses", "date encloses 2000"},
    {"proximity", "", "a prox b"},
    {"maskingCharacter", "*", "a*"},
    {"maskingCharacter", "?", "a?b"},
    {"anchoring", "", "title = ^a"},
};

static bool can_take(const explained_database *about, const char *text, bool is_scan)
{
    static const cql_options generous_limits = {
        .max_length = 1000, .max_clauses = 10, .max_nesting = 10};
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse(text, &generous_limits, &problem);
    return query && searcher_can_take(about->exchange->services->searcher, about->database,
                                      &(source_query){.query = query, .is_scan = is_scan});
}

static void write_server(xml_writer *xml, const explained_database *about)
{
    const char *url = exchange_database_url(about->exchange, about->database);
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    int usual_port = g_str_equal(g_uri_get_scheme(uri), "https") ? HTTPS_PORT : HTTP_PORT;

    xml_open(xml, "serverInfo");
    xml_attribute(xml, "protocol", "SRU");
    xml_attribute(xml, "version", sru_version_name(about->request->version));
    xml_attribute(xml, "transport", g_uri_get_scheme(uri));
    xml_attribute(xml, "wsdl", arena_printf(about->exchange->arena, "%s?wsdl", url));
    xml_element(xml, "host", g_uri_get_host(uri));
    xml_number_element(xml, "port", g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : usual_port);
    xml_element(xml, "database", g_uri_get_path(uri) + 1);
    xml_close(xml);
}

static void write_database(xml_writer *xml, const database_settings *database)
{
    g_autoptr(GString) sources = g_string_new("Searches ");
    for (guint i = 0; i < database->sources->len; i++) {
        const source_settings *source = database->sources->pdata[i];
        g_string_append_printf(sources, "%s%s", i > 0 ? ", " : "", source->name);
        if (source->title)
            g_string_append_printf(sources, " (%s)", source->title);
    }
    xml_open(xml, "databaseInfo");
    xml_element(xml, "title", database_title(database));
    xml_element(xml, "description", sources->str);
    xml_open(xml, "implementation");
    xml_attribute(xml, "identifier", PACKAGE_NAME);
    xml_attribute(xml, "version", PACKAGE_VERSION);
    xml_close(xml);
    xml_close(xml);
}

static void write_index(xml_writer *xml, const char *title, const char *names, bool scans,
                        bool sorts)
{
    xml_open(xml, "index");
    xml_attribute(xml, "search", "true");
    xml_attribute(xml, "scan", scans ? "true" : "false");
    xml_attribute(xml, "sort", sorts ? "true" : "false");
    xml_element(xml, "title", title);
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name && **name; name++) {
        char *dot = strchr(*name, '.');
        if (dot)
            *dot = '\0';
        xml_open(xml, "map");
        xml_open(xml, "name");
        xml_attribute(xml, "set", dot ? *name : NULL);
        xml_text(xml, dot ? dot + 1 : *name);
        xml_close(xml);
        xml_close(xml);
    }
    xml_close(xml);
}

static void write_store_indexes(xml_writer *xml, const source_settings *store, GHashTable *written)
{
    const local_indexes *local =
        store->local_indexes ? store->local_indexes : &default_local_indexes;
    for (size_t i = 0; i < LOCAL_FIELD_COUNT && local->names[i] && !store->is_authority; i++)
        if (g_hash_table_add(written, (char *)local->names[i]))
            write_index(xml, local->names[i], local->names[i], true, false);
    if (!store->is_authority && g_hash_table_add(written, (char *)full_text_index.name))
        write_index(xml, full_text_index.title, full_text_index.name, true, false);
    for (const cql_index *index = authority_indexes; index->name; index++)
        if (g_hash_table_add(written, (char *)index->name))
            write_index(xml, index->title, index->name, true, false);
}

/* Writes the indexes that only stores have, and those that an index map in the config defines. */
static void write_own_indexes(xml_writer *xml, const database_settings *database)
{
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < database->sources->len; i++) {
        const source_settings *source = database->sources->pdata[i];
        if (source_is_store(source))
            write_store_indexes(xml, source, written);
        for (const cql_index_map *map = source->indexes; map; map = map->next)
            if ((map->count > 0 || map->renamed) && !cql_index_find(map->name, false) &&
                g_hash_table_add(written, (char *)map->name))
                write_index(xml, map->name, map->name, true, false);
    }
}

static void write_indexes(xml_writer *xml, const explained_database *about)
{
    arena *scratch = about->exchange->arena;
    xml_open(xml, "indexInfo");
    for (const cql_context_set *set = cql_context_sets; set->prefix; set++) {
        xml_open(xml, "set");
        xml_attribute(xml, "name", set->prefix);
        xml_attribute(xml, "identifier", set->uri);
        xml_close(xml);
    }
    for (const cql_index *index = cql_indexes; index->name; index++) {
        const char *query = arena_printf(scratch, "%s = 2000", index->name);
        if (index->kind == INDEX_RESULT_SET || can_take(about, query, false))
            write_index(xml, index->title,
                        arena_printf(scratch, "%s %s", index->name, index->synonyms),
                        can_take(about, query, true), sort_keys_include(index));
    }
    write_own_indexes(xml, about->database);
    xml_close(xml);
}

static void write_schema(xml_writer *xml, const char *identifier, const char *name,
                         const char *title)
{
    xml_open(xml, "schema");
    xml_attribute(xml, "identifier", identifier);
    xml_attribute(xml, "name", name);
    xml_attribute(xml, "retrieve", "true");
    xml_element(xml, "title", title);
    xml_close(xml);
}

static void write_schemas(xml_writer *xml, const config *config)
{
    xml_open(xml, "schemaInfo");
    for (const record_format *const *format = record_formats; *format; format++)
        if ((*format)->schema)
            write_schema(xml, (*format)->schema, (*format)->name, (*format)->title);
    if (!config_schema(config, OPAC_SCHEMA_NAME))
        write_schema(xml, OPAC_SCHEMA, OPAC_SCHEMA_NAME, "MARC 21 with holdings, in OPAC XML");
    for (guint i = 0; i < config->schemas->len; i++) {
        const user_schema *schema = config->schemas->pdata[i];
        write_schema(xml, schema->identifier, schema->name, schema->title);
    }
    xml_close(xml);
}

static void write_typed(xml_writer *xml, const char *element, const char *type, const char *value)
{
    xml_open(xml, element);
    xml_attribute(xml, "type", type);
    xml_text(xml, value);
    xml_close(xml);
}

static void write_configuration(xml_writer *xml, const explained_database *about)
{
    xml_open(xml, "configInfo");
    write_typed(xml, "default", "numberOfRecords",
                arena_printf(about->exchange->arena, "%d", SRU_DEFAULT_PAGE));
    write_typed(xml, "default", "contextSet", "dc");
    write_typed(xml, "default", "index", "cql.serverChoice");
    write_typed(xml, "default", "retrieveSchema", format_marcxml.name);
    write_typed(xml, "setting", "maximumRecords",
                arena_printf(about->exchange->arena, "%zu", about->config->limits.page_size));
    write_typed(xml, "default", "resultSetTTL",
                arena_printf(about->exchange->arena, "%" G_GINT64_FORMAT,
                             about->config->limits.result_idle / 1000));
    write_typed(xml, "supports", "resultSets", "");
    write_typed(xml, "supports", "sort", "");
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        if (can_take(about, features[i].query, false))
            write_typed(xml, "supports", features[i].type, features[i].name);
    xml_close(xml);
}

static void write_zeerex(xml_writer *xml, const void *context)
{
    const explained_database *about = context;
    xml_open(xml, "explain");
    xml_attribute(xml, "xmlns", ZEEREX);
    write_server(xml, about);
    write_database(xml, about->database);
    write_indexes(xml, about);
    write_schemas(xml, about->config);
    write_configuration(xml, about);
    xml_close(xml);
}

void explain_write(const sru_reply *reply, xml_writer *xml)
{
    const sru_request *request = reply->request;
    const config *settings = reply->exchange->caller.config;
    /* The schema wants a record even beside a diagnostic. */
    explained_database about = {reply->exchange, request,
                                reply->database ? reply->database : &settings->everything,
                                settings};
    sru_open_reply(xml, request);
    xml_open(xml, "zs:record");
    sru_write_record_data(xml, request, ZEEREX, write_zeerex, &about);
    xml_close(xml);
    sru_write_problems(xml, reply);
    if (sru_open_extra_data(xml, reply))
        xml_close(xml);
    xml_close(xml);
}
