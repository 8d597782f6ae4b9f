#include "gateway/config/config_file.h"

#include "backends/registry.h"
#include "base/error.h"
#include "base/settings/values.h"
#include "base/settings/yaml_file.h"
#include "base/text/text.h"
#include "gateway/config/describing.h"
#include "gateway/config/redis_section.h"
#include "gateway/config/rights.h"
#include "gateway/config/schema_section.h"
#include "gateway/config/source_section.h"
#include "records/marc/charset.h"

#include <string.h>

/* A name becomes the last part of an address such as /sru/NAME, which limits its characters. */
static bool check_name(settings_reader *reader, yaml_node_t *name, const char *kind)
{
    const char *text = settings_text(name);
    reader->subject = arena_printf(reader->arena, "%s \"%s\": ", kind, text);
    if (!g_regex_match_simple("^[\\pL\\pN_][\\pL\\pM\\pN_.-]*\\z", text, 0, 0))
        return settings_fail(reader, name, "a name may hold only letters, digits, _, - and .");
    return !config_database(reader->context, text) ||
           settings_fail(reader, name, "another source or database has this name");
}

static bool add_source(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)target;
    return check_name(reader, name, "source") && source_section_read(reader, name, value);
}

static bool read_sources(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    return settings_for_each_pair(reader, key, value, add_source, field) &&
           source_section_finish(field, reader->error);
}

static bool add_member(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                       void *members)
{
    (void)value;
    const char *text = settings_text(name) ? settings_text(name) : "";
    const GPtrArray *sources = ((config *)reader->context)->everything.sources;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < sources->len; i++) {
        source_settings *settings = sources->pdata[i];
        g_ptr_array_add(names, (char *)settings->name);
        if (g_ascii_strcasecmp(settings->name, text) != 0)
            continue;
        if (g_ptr_array_find(members, settings, NULL))
            return settings_fail(reader, name, "source \"%s\" is listed twice", text);
        g_ptr_array_add(members, settings);
        return true;
    }
    return settings_fail(reader, name, "there is no source \"%s\"%s", text,
                         strpbrk(text, ",; ") ? " (write a list as [one, another])"
                                              : settings_suggest(reader, text, names));
}

static bool read_members(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    (void)key;
    return settings_for_each_item(reader, value, add_member, *(GPtrArray **)field);
}

static bool read_merge(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    int choice = settings_choose(reader, key, value, "relevance interleave priority");
    *(merge_order *)field = MAX(choice, 0);
    return choice >= 0;
}

static bool read_locale(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    return setting_text(reader, key, value, field) &&
           (sort_locale_is_known(*(const char **)field) ||
            settings_fail(reader, value, "%s: expected a language such as cs or zh", key->name));
}

/* The value is an address, or a name from resolvers:. */
static bool read_resolver(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *field)
{
    link_resolver *resolver = field;
    for (const named_resolver *each = ((config *)reader->context)->linking.resolvers; each;
         each = each->next) {
        if (g_strcmp0(settings_text(value), each->name) == 0) {
            *resolver = each->resolver;
            return true;
        }
    }
    resolver->is_0_1 = false;
    return setting_web_address(reader, key, value, &resolver->url);
}

static bool read_charset(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    int choice = settings_choose(reader, key, value, "utf-8 marc-8");
    *(bool *)field = choice == 1;
    return choice >= 0;
}

/* At the top of the file, these are for /sru and are the defaults of every database. */
/* clang-format off */
#define DATABASE_OPTIONS(at)                                                                       \
    {"title", setting_text, (at) + offsetof(database_settings, title), 0},                         \
    {"merge", read_merge, (at) + offsetof(database_settings, merge), 0},                           \
    {"match", setting_flag, (at) + offsetof(database_settings, matches), 0},                       \
    {"locale", read_locale, (at) + offsetof(database_settings, locale), 0},                        \
    {"resolver", read_resolver, (at) + offsetof(database_settings, resolver), 0},                  \
    {"openurl", setting_openurl_version, (at) + offsetof(database_settings, resolver.is_0_1), 0},  \
    {"link-in-record", setting_flag, (at) + offsetof(database_settings, link_in_record), 0},       \
    {"z3950-charset", read_charset, (at) + offsetof(database_settings, sends_marc8), 0},           \
    {"warn-of-partial", setting_flag, (at) + offsetof(database_settings, warn_of_partial), 0}
/* clang-format on */

static const setting database_keys[] = {
    {"sources", read_members, offsetof(database_settings, sources), 0},
    {"allow", setting_groups, offsetof(database_settings, allow), 0},
    DATABASE_OPTIONS(0),
    {0},
};

static bool add_database(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                         void *target)
{
    if (!check_name(reader, name, "database"))
        return false;
    database_settings *database = config_add_database(target, settings_text(name));
    bool read = value->type == YAML_SEQUENCE_NODE
                    ? read_members(reader, NULL, value, &database->sources)
                    : settings_read(reader, value, database_keys, database);
    return read && (database->sources->len > 0 || settings_fail(reader, name, "it needs sources"));
}

static bool read_databases(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    return settings_for_each_pair(reader, key, value, add_database, field);
}

/* The greatest values keep recursion within the stack, and lengths within an int. */
static const setting limit_keys[] = {
    {"query-length", setting_size, offsetof(config, cql.max_length), 16 << 20},
    {"clauses", setting_count, offsetof(config, cql.max_clauses), 5000},
    {"nesting", setting_count, offsetof(config, cql.max_nesting), 1000},
    {"request-body", setting_size, offsetof(config, limits.request_body), 256 << 20},
    {"page-size", setting_count, offsetof(config, limits.page_size), 100000},
    {"oai-page", setting_count, offsetof(config, limits.oai_page), 100000},
    {"record-size", setting_size, offsetof(config, limits.record_size), 128 << 20},
    {"unpacked-size", setting_size, offsetof(config, limits.unpacked_size), 0},
    {"document-size", setting_size, offsetof(config, limits.document_size), 512 << 20},
    {"document-time", setting_timeout, offsetof(config, limits.document_time), 0},
    {"paging-depth", setting_count, offsetof(config, limits.paging_depth), 0},
    {"sort-records", setting_count, offsetof(config, limits.sort_records), 0},
    {"filter-records", setting_count, offsetof(config, limits.filter_records), 0},
    {"facet-records", setting_count, offsetof(config, limits.facet_records), 100000},
    {"source-failures", setting_count, offsetof(config, limits.source_failures), 0},
    {"result-memory", setting_size, offsetof(config, limits.result_memory), 0},
    {"result-reuse", setting_duration, offsetof(config, limits.result_reuse), 0},
    {"result-idle", setting_timeout, offsetof(config, limits.result_idle), 0},
    {"connections", setting_count, offsetof(config, limits.connections), 0},
    {"client-connections", setting_count, offsetof(config, limits.client_connections), 0},
    {"kept-connections", setting_count, offsetof(config, limits.kept_connections), 0},
    {"searches", setting_count, offsetof(config, limits.searches), 0},
    {"client-searches", setting_count, offsetof(config, limits.client_searches), 0},
    {"client-requests", setting_count, offsetof(config, limits.client_requests), 0},
    {"sign-in-failures", setting_count, offsetof(config, limits.sign_in_failures), 1000000},
    {"sign-in-time", setting_timeout, offsetof(config, limits.sign_in_time), 0},
    {"buffer-memory", setting_size, offsetof(config, limits.buffer_memory), 0},
    {"header-time", setting_timeout, offsetof(config, limits.header_time), 0},
    {"body-time", setting_timeout, offsetof(config, limits.body_time), 0},
    {"token-idle", setting_timeout, offsetof(config, limits.token_idle), 0},
    {"z3950-idle", setting_timeout, offsetof(config, limits.z3950_idle), 0},
    {"z3950-sets", setting_count, offsetof(config, limits.z3950_sets), 1000},
    {0},
};

static bool read_limits(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    (void)key;
    reader->subject = "limits: ";
    bool empty = value->type == YAML_SCALAR_NODE && !settings_text(value);
    bool read = empty || settings_read(reader, value, limit_keys, field);
    reader->subject = "";
    return read;
}

static bool read_listen(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    const char *text;
    return setting_text(reader, key, value, &text) &&
           (listen_address_read(reader->arena, text, field, reader->error) ||
            settings_blame(reader, key, value));
}

static bool read_z3950_listen(settings_reader *reader, const setting *key, yaml_node_t *value,
                              void *field)
{
    const listen_address *own = field;
    const listen_address *http = &((const config *)reader->context)->listen;
    return read_listen(reader, key, value, field) &&
           (own->port == 0 || !listen_address_equal(own, http) ||
            settings_fail(reader, value, "%s: HTTP is served there; choose another port",
                          key->name));
}

static bool read_term_charset(settings_reader *reader, const setting *key, yaml_node_t *value,
                              void *field)
{
    return setting_text(reader, key, value, field) &&
           (charset_check(*(const char **)field, reader->error) ||
            settings_blame(reader, key, value));
}

static bool read_public_url(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    if (!setting_web_address(reader, key, value, field))
        return false;
    char *url = *(char **)field;
    while (g_str_has_suffix(url, "/"))
        url[strlen(url) - 1] = '\0';
    return !strchr(url, '?') ||
           settings_fail(reader, value, "%s: it cannot have a query", key->name);
}

static bool read_shaped(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field, const char *shape, const char *example)
{
    return setting_text(reader, key, value, field) &&
           (g_regex_match_simple(shape, *(const char **)field, 0, 0) ||
            settings_fail(reader, value, "%s: expected something like %s", key->name, example));
}

static bool read_domain(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    return read_shaped(reader, key, value, field, "^[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+\\z",
                       "library.example.org");
}

static bool read_email(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return read_shaped(reader, key, value, field, "^\\S+@\\S+\\.\\S+\\z", "systems@example.org");
}

static bool read_log(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    const char *text = settings_text(value);
    bool is_wanted = text && text_is_one_of(text, "- stdout");
    if (!is_wanted && !(text && text_to_flag(text, &is_wanted)))
        return setting_path(reader, key, value, field);
    *(const char **)field = is_wanted ? "-" : NULL;
    return true;
}

static bool read_systems(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    const char *folder;
    return setting_path(reader, key, value, &folder) &&
           (backend_add_systems(*(system_list **)field, folder, reader->error) ||
            settings_blame(reader, key, value));
}

/* Sources and databases come late, since they take their defaults from the rest. */
static const setting top_keys[] = {
    {"listen", read_listen, offsetof(config, listen), 0},
    {"z3950-listen", read_z3950_listen, offsetof(config, z3950_listen), 0},
    {"z3950-term-charset", read_term_charset, offsetof(config, z3950_term_charset), 0},
    {"public-url", read_public_url, offsetof(config, public_url), 0},
    {"resolvers", linking_read_resolvers, offsetof(config, linking), 0},
    {"holdings", linking_read_holdings, offsetof(config, linking), 0},
    {"linking", linking_read, offsetof(config, linking), 0},
    {"templates", setting_path, offsetof(config, templates), 0},
    {"repository-id", read_domain, offsetof(config, repository_id), 0},
    {"admin-email", read_email, offsetof(config, admin_email), 0},
    {"users", access_read_users, offsetof(config, access), 0},
    {"groups", access_read_groups, offsetof(config, access), 0},
    {"allow", setting_groups, offsetof(config, access.allow), 0},
    {"monitors", setting_groups, offsetof(config, access.monitors), 0},
    {"proxies", setting_networks, offsetof(config, access.proxies), 0},
    {"cors", setting_origins, offsetof(config, access.origins), 0},
    {"tls", access_read_tls, offsetof(config, access), 0},
    {"access-log", read_log, offsetof(config, access_log), 0},
    {"log-queries", setting_flag, offsetof(config, logs_queries), 0},
    {"redis", redis_section_read, offsetof(config, redis), 0},

    {"timeout", setting_timeout, offsetof(config, timeout), 0},
    {"strict", setting_flag, offsetof(config, cql.strict), 0},
    DATABASE_OPTIONS(offsetof(config, everything)),
    {"limits", read_limits, 0, 0},
    {"systems", read_systems, offsetof(config, systems), 0},
    {"schemas", schema_section_read, 0, 0},
    {"sources", read_sources, 0, 0},
    {"databases", read_databases, 0, 0},
    {"describe", describing_read, offsetof(config, describing), 0},
    {"thesaurus", describing_read_thesaurus, offsetof(config, thesaurus_files), 0},
    {"urn", describing_read_urn, offsetof(config, urn), 0},
    {0},
};

config *config_load(const char *path, GError **error)
{
    g_autoptr(config) self = config_new();
    if (!path)
        return g_steal_pointer(&self);

    self->path = arena_strdup(self->arena, path);
    settings_reader reader = {
        .path = path, .arena = self->arena, .subject = "", .context = self, .error = error};
    yaml_node_t *top = yaml_file_load(&reader, "sources");
    if (!top)
        return NULL;
    bool read =
        settings_read(&reader, top, top_keys, self) &&
        (self->everything.sources->len > 0 ||
         settings_fail(&reader, top, "there are no sources; list at least one under sources:"));
    yaml_document_delete(&reader.document);
    if (read && !config_linking_database(self))
        read = error_fail(error, "%s: linking: there is no database or source \"%s\"",
                          self->linking.database_where, self->linking.database);
    if (read)
        rights_derive(self);
    return read ? g_steal_pointer(&self) : NULL;
}
