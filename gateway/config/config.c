#include "gateway/config/config.h"

#include "backends/credentials.h"
#include "backends/registry.h"
#include "base/error.h"
#include "base/io/input_file.h"
#include "base/text/text.h"
#include "db/db.h"
#include "records/files/record_sink.h"

#include <string.h>

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)
#define SECOND ((milliseconds)1000)

enum { DEFAULT_PORT = 8210, FINGERPRINT_LENGTH = 16 };

void database_clear(void *database)
{
    g_ptr_array_unref(((database_settings *)database)->sources);
}

static void clear_schema(void *schema)
{
    g_clear_pointer(&((user_schema *)schema)->stylesheet, stylesheet_free);
}

static void clear_view(void *view)
{
    database_clear(&((config *)view)->everything);
    g_ptr_array_unref(((config *)view)->databases);
}

config *config_new(void)
{
    arena *memory = arena_new();
    config *self = arena_array(memory, config, 1);
    *self = (config){
        .arena = memory,
        .whole = self,
        .views = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, clear_view),
        .references = 1,
        .access.users = g_hash_table_new(g_str_hash, g_str_equal),
        .listen = {"127.0.0.1", DEFAULT_PORT},
        .repository_id = DEFAULT_REPOSITORY_ID,
        .linking = linking_defaults(),
        .timeout = 8 * SECOND,
        .systems = system_list_new(),
        .cql = {.max_length = 64 * KIB, .max_clauses = 1000, .max_nesting = 100},
        .limits = {.request_body = MIB,
                   .page_size = 1000,
                   .oai_page = 500,
                   .record_size = 16 * MIB,
                   .unpacked_size = DEFAULT_UNPACKED,
                   .document_size = 64 * MIB,
                   .document_time = 20 * SECOND,
                   .paging_depth = 100000,
                   .sort_records = 2000,
                   .filter_records = 2000,
                   .facet_records = 200,
                   .source_failures = 3,
                   .result_memory = 256 * MIB,
                   .result_reuse = 30 * SECOND,
                   .result_idle = 600 * SECOND,
                   .connections = 4000,
                   .client_connections = 2500,
                   .kept_connections = 100,
                   .searches = 3000,
                   .client_searches = 2000,
                   .client_requests = 600000,
                   .sign_in_failures = 10,
                   .sign_in_time = 12 * 3600 * SECOND,
                   .buffer_memory = 256 * MIB,
                   .header_time = 10 * SECOND,
                   .body_time = 60 * SECOND,
                   .token_idle = 1800 * SECOND,
                   .z3950_idle = 1800 * SECOND,
                   .z3950_sets = 100},
        .everything = {.name = "",
                       .sources = g_ptr_array_new(),
                       .matches = true,
                       .link_in_record = true},
        .databases = g_ptr_array_new_with_free_func(database_clear),
        .schemas = g_ptr_array_new_with_free_func(clear_schema),
    };
    return self;
}

const config *config_ref(const config *config)
{
    config->whole->references++;
    return config;
}

void config_unref(const config *config)
{
    struct config *whole = config->whole;
    if (--whole->references > 0)
        return;
    clear_view(whole);
    g_hash_table_unref(whole->views);
    g_hash_table_unref(whole->access.users);
    g_ptr_array_unref(whole->schemas);
    g_clear_pointer(&whole->thesaurus, thesaurus_free);
    system_list_free(whole->systems);
    g_clear_pointer(&whole->temporary_stores, g_ptr_array_unref);
    arena_free(whole->arena);
}

database_settings *config_add_database(config *config, const char *name)
{
    database_settings *database =
        arena_memdup(config->arena, &config->everything, sizeof config->everything);
    database->name = arena_strdup(config->arena, name);
    database->title = NULL;
    database->sources = g_ptr_array_new();
    g_ptr_array_add(config->databases, database);
    return database;
}

source_settings *config_add_source(config *config, const backend *backend, const char *name,
                                   const char *url, const char *where)
{
    source_settings *settings = source_settings_new(config->arena, backend);
    settings->name = arena_strdup(config->arena, name);
    settings->url = url;
    settings->where =
        arena_printf(config->arena, "%s%ssource \"%s\"", where, *where ? ": " : "", name);
    settings->systems = config->systems;
    settings->max_filtered = config->limits.filter_records;
    settings->max_counted = config->limits.facet_records;
    settings->max_record = config->limits.record_size;
    settings->max_unpacked = config->limits.unpacked_size;
    settings->timeout = config->timeout;
    g_ptr_array_add(config->everything.sources, settings);
    g_ptr_array_add(config_add_database(config, name)->sources, settings);
    return settings;
}

/* Only a regular file is read, since a pipe can be read only once. */
static void digest_file(GChecksum *digest, const char *path)
{
    g_autoptr(input_file) file =
        path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_file_open(path, NULL) : NULL;
    for (size_t offset = 0, length = 1; file && length > 0; offset += length) {
        const char *bytes = input_file_view(file, offset, 1, &length);
        g_checksum_update(digest, (const guchar *)bytes, (gssize)length);
    }
}

void config_complete_source(config *config, source_settings *source, GChecksum *digest)
{
    /* A path is left out, since nodes may keep the same files in different folders. */
    g_autofree char *defaults =
        g_strdup_printf("%" G_GINT64_FORMAT " %zu %zu %zu %zu", source->timeout, source->max_record,
                        source->max_filtered, source->max_counted, config->limits.source_failures);
    const char *texts[] = {source->name,
                           source_is_local(source) ? NULL : source->url,
                           source->user,
                           source->password,
                           source_other_credential(source),
                           defaults};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i])
            g_checksum_update(digest, (const guchar *)texts[i], (gssize)strlen(texts[i]) + 1);
    for (const cql_index_map *each = source->indexes; each; each = each->next) {
        g_checksum_update(digest, (const guchar *)each->name, -1);
        for (size_t i = 0; i < each->count; i++) {
            g_checksum_update(digest, &(guchar){each->attributes[i].type}, 1);
            g_checksum_update(digest, (const guchar *)each->attributes[i].value, -1);
        }
    }
    if (source->backend->identify)
        system_list_digest(config->systems, digest);
    digest_file(digest, source->backend->once_loaded ? source->url : source->ca_file);
    source->fingerprint =
        arena_strndup(config->arena, g_checksum_get_string(digest), FINGERPRINT_LENGTH);
    source->secrets = source_list_secrets(config->arena, source);
}

void config_extend_fingerprint(config *config, source_settings *source, const char *text)
{
    g_autofree char *both = g_strconcat(source->fingerprint, " ", text, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
    source->fingerprint = arena_strndup(config->arena, digest, FINGERPRINT_LENGTH);
}

const database_settings *config_database(const config *config, const char *name)
{
    if (!*name)
        return config->everything.sources->len > 0 || config == config->whole ? &config->everything
                                                                              : NULL;
    for (guint i = 0; i < config->databases->len; i++) {
        const database_settings *database = config->databases->pdata[i];
        if (g_ascii_strcasecmp(database->name, name) == 0)
            return database;
    }
    return NULL;
}

const source_settings *config_source(const config *config, const char *name)
{
    const database_settings *database = *name ? config_database(config, name) : NULL;
    const source_settings *first =
        database && database->sources->len > 0 ? database->sources->pdata[0] : NULL;
    return first && g_str_equal(first->name, database->name) ? first : NULL;
}

database_settings *config_own_database(const config *config, const source_settings *source)
{
    return (database_settings *)config_database(config, source->name);
}

bool database_has_books_beside(const database_settings *database)
{
    for (guint i = 0; i < database->sources->len; i++)
        if (!((const source_settings *)database->sources->pdata[i])->is_authority)
            return database->sources->len > 1;
    return false;
}

bool config_source_has_url(const source_settings *source, const char *url)
{
    g_autofree char *path =
        db_sqlite_path(url) ? g_canonicalize_filename(db_sqlite_path(url), NULL) : NULL;
    return source->url &&
           (path ? g_strcmp0(db_sqlite_path(source->url), path) : strcmp(source->url, url)) == 0;
}

const local_indexes *config_store_indexes(const config *config, const char *url)
{
    for (guint i = 0; i < config->everything.sources->len; i++) {
        const source_settings *each = config->everything.sources->pdata[i];
        if (each->local_indexes && config_source_has_url(each, url))
            return each->local_indexes;
    }
    return NULL;
}

void config_prepare_sources(config *config)
{
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *each = config->everything.sources->pdata[i];
        const local_indexes *indexes =
            each->backend->prepare ? each->backend->prepare(each, config->arena) : NULL;
        if (!config->path)
            each->local_indexes = indexes;
    }
}

const char *database_title(const database_settings *database)
{
    return database->title ? database->title : *database->name ? database->name : "All sources";
}

const user_schema *config_schema(const config *config, const char *name)
{
    for (guint i = 0; i < config->schemas->len; i++) {
        const user_schema *schema = config->schemas->pdata[i];
        if (g_ascii_strcasecmp(schema->name, name) == 0 || g_strcmp0(schema->identifier, name) == 0)
            return schema;
    }
    return NULL;
}

const char *config_read_url(config *config, const char *url, const char *folder, GError **error)
{
    const backend *chosen = backend_for(url, "");
    const char *path = chosen->config->resolve_path
                           ? chosen->config->resolve_path(config->arena, url, folder)
                           : NULL;
    if (!path)
        return arena_strdup(config->arena, url);
    if (!chosen->once_loaded || g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    /* An address is not repeated, since it may hold a password. */
    const char *scheme = g_uri_peek_scheme(url);
    g_autofree char *what = scheme || strchr(url, '@')
                                ? g_strdup_printf("this is no address that srugate can search")
                                : g_strdup_printf("there is no file %s", path);
    error_set(error,
              "%s; a source is z3950://host:210/database, https://host/path, "
              "solr+https://host/solr/NAME, sqlite:PATH, postgresql://host/database, odbc:NAME, or "
              "a file of MARC, MARCXML or DC records",
              what);
    return NULL;
}

/* Gives the last part of the path, up to a dot or a query. Characters that a name may not have
 * become hyphens. */
static char *name_from_url(const backend_config *kind, const char *url)
{
    bool is_opaque = kind->is_opaque_url && kind->is_opaque_url(url);
    const char *slash = is_opaque ? NULL : memrchr(url, '/', strcspn(url, "?"));
    const char *last = slash ? slash + 1 : "";
    g_autofree char *stem = g_utf8_make_valid(last, (gssize)strcspn(last, ".?"));
    GString *name = g_string_new(NULL);
    for (const char *c = stem; *c && strcspn(last, "@:") >= strcspn(last, "?");
         c = g_utf8_next_char(c))
        g_string_append_unichar(
            name, g_unichar_isalnum(g_utf8_get_char(c)) || *c == '_' ? g_utf8_get_char(c) : '-');
    return g_string_free(name->len > 0 ? name : g_string_assign(name, "source"), false);
}

source_settings *config_add_url(config *config, const char *url, GError **error)
{
    url = config_read_url(config, url, NULL, error);
    if (!url)
        return NULL;
    const backend *chosen = backend_for(url, "");
    g_autofree char *stem = name_from_url(chosen->config, url);
    const char *name = stem;
    for (unsigned number = 2; config_database(config, name); number++)
        name = arena_printf(config->arena, "%s-%u", stem, number);
    source_settings *settings = config_add_source(config, chosen, name, url, "");
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    config_complete_source(config, settings, digest);
    return settings;
}

const char *config_oai_prefix(const config *config, const source_settings *store, arena *arena)
{
    g_autofree char *name = g_uri_escape_string(store->name, NULL, false);
    return arena_printf(arena, "oai:%s:%s/", config->repository_id, name);
}

harvest_request config_harvest_request(const config *config, const source_settings *store,
                                       arena *arena)
{
    return (harvest_request){.source = store,
                             .all_sources = config->everything.sources,
                             .config_path = config->path,
                             .admin_email = config->admin_email,
                             .oai_prefix = config_oai_prefix(config, store, arena),
                             .has_default_oai_prefix =
                                 g_str_equal(config->repository_id, DEFAULT_REPOSITORY_ID)};
}

bool config_has_directory(const config *config)
{
    return config->thesaurus && thesaurus_count_listed(config->thesaurus) > 0;
}

bool config_has_users(const config *config)
{
    return g_hash_table_size(config->access.users) > 0;
}

bool config_has_proxy(const config *config)
{
    return config->public_url || config->access.proxies;
}

link_resolver config_resolver(const config *config, const database_settings *database, arena *arena,
                              const char *own_url)
{
    link_resolver resolver = database->resolver;
    resolver.is_own = !resolver.url;
    if (resolver.is_own)
        resolver.url =
            arena_printf(arena, "%s/openurl", config->public_url ? config->public_url : own_url);
    return resolver;
}

const database_settings *config_linking_database(const config *config)
{
    return config_database(config, config->linking.database ? config->linking.database : "");
}
