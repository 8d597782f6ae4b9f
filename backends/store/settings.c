#include "backends/store/settings.h"

#include "backends/credentials.h"
#include "backends/sql/address.h"
#include "backends/store/copy_indexes.h"
#include "backends/store/site_settings.h"
#include "base/error.h"
#include "base/settings/proxy.h"
#include "base/text/text.h"
#include "records/marc/marc_selector.h"

#include <string.h>

#define SECOND ((milliseconds)1000)

enum { DEFAULT_RETRIES = 3, DEFAULT_TIMEOUT = 120 };

typedef struct {
    source_settings common;
    harvest_settings *harvests;
    /* These are the defaults for each of the harvests. */
    milliseconds every;
    const http_proxy *proxy;
} store_settings;

/* ---- One harvest ---- */

static void add_set(arena *arena, harvest_settings *self, const char *spec)
{
    self->sets = arena_grow(arena, self->sets, self->set_count, sizeof *self->sets);
    self->sets[self->set_count++] = spec;
}

/* People paste a whole OAI-PMH request as the address. This takes its format and set, and returns
 * the parameters that are not OAI-PMH's own, or NULL if there are none. */
static const char *take_request(arena *arena, harvest_settings *self, const char *query)
{
    if (!query || !g_regex_match_simple("(^|&)verb=", query, G_REGEX_RAW, 0))
        return query;
    g_auto(GStrv) pairs = g_strsplit(query, "&", -1);
    g_autoptr(GString) rest = g_string_new(NULL);
    for (char **pair = pairs; *pair; pair++) {
        const char *value =
            strchr(*pair, '=')
                ? arena_take(arena, g_uri_unescape_string(strchr(*pair, '=') + 1, NULL))
                : NULL;
        if (text_after(*pair, "metadataPrefix="))
            self->format = value;
        else if (text_after(*pair, "set=") && value)
            add_set(arena, self, value);
        else if (!g_regex_match_simple("^(verb|from|until|resumptionToken|identifier)=", *pair,
                                       G_REGEX_RAW, 0))
            g_string_append_printf(rest, "%s%s", rest->len ? "&" : "", *pair);
    }
    return rest->len ? arena_strdup(arena, rest->str) : NULL;
}

/* A harvest's key has no scheme, so that a repository that moves to https is still the same one. */
static bool read_url(settings_reader *reader, const setting *key, yaml_node_t *value, void *target)
{
    harvest_settings *self = target;
    arena *arena = reader->arena;
    const char *text;
    if (!setting_text(reader, key, value, &text))
        return false;
    g_autoptr(GUri) uri =
        text_is_web_address(text) ? g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) || strchr(text, ' '))
        return settings_fail(reader, value,
                             "%s: expected an address such as https://example.org/oai", key->name);
    const char *query = take_request(arena, self, g_uri_get_query(uri));
    const char *host = arena_take(arena, g_ascii_strdown(g_uri_get_host(uri), -1));
    const char *path = g_uri_get_path(uri);
    self->url = arena_take(arena, g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri),
                                             g_uri_get_userinfo(uri), host, g_uri_get_port(uri),
                                             path, query, NULL));
    self->label = arena_take(arena, g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL,
                                               host, g_uri_get_port(uri), path, query, NULL));
    g_autoptr(GRegex) secrets = g_regex_new(
        "([?&][^=&]*(?:key|token|pass|pwd|secret|auth)[^=&]*=)[^&]*", G_REGEX_CASELESS, 0, NULL);
    self->label = arena_take(arena, g_regex_replace(secrets, self->label, -1, 0, "\\1*", 0, NULL));
    const char *rest = strstr(self->label, "://") + strlen("://");
    self->key = arena_strndup(arena, rest, strlen(rest) - g_str_has_suffix(rest, "/"));
    return true;
}

static bool read_set(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    const char *spec;
    if (!setting_text(reader, &(setting){.name = "sets"}, value, &spec))
        return false;
    add_set(reader->arena, target, spec);
    return !strpbrk(spec, ",;") ||
           settings_fail(reader, value, "sets: write a list as [one, another]");
}

static bool read_sets(settings_reader *reader, const setting *key, yaml_node_t *value, void *target)
{
    (void)key;
    return settings_for_each_item(reader, value, read_set, target);
}

#define AT(member) offsetof(harvest_settings, member)

/* clang-format off */
#define SHARED_KEYS                                                                                \
    {"user", setting_verbatim, AT(user), 0},                                                       \
    {"password", setting_verbatim, AT(password), 0},                                               \
    {"ca-file", setting_ca_file, AT(ca_file), 0},                                                  \
    {"proxy", setting_proxy, AT(proxy), 0},                                                        \
    {"every", setting_timeout, AT(every), 0},                                                      \
    {"timeout", setting_timeout, AT(timeout), 0},                                                  \
    {"retries", setting_count_or_zero, AT(retries), 20}
/* clang-format on */

static const setting keys_shared_with_sites[] = {SHARED_KEYS, {0}};

static const setting harvest_keys[] = {
    {"url", read_url, 0, 0},
    {"source", setting_text, AT(table_name), 0},
    {"format", setting_text, AT(format), 0},
    {"sets", read_sets, 0, 0},
    {"charset", setting_reply_charset, AT(charset), 0},
    {"full-every", setting_duration, AT(full_every), 0},
    SHARED_KEYS,
    {0},
};

static bool add_harvest(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                        void *target)
{
    (void)name;
    store_settings *store = target;
    harvest_settings **end = &store->harvests;
    while (*end)
        end = &(*end)->next;
    harvest_settings *added = *end = arena_array(reader->arena, harvest_settings, 1);
    *added =
        (harvest_settings){.where = arena_printf(reader->arena, "%s: %sharvest",
                                                 settings_where(reader, value), reader->subject),
                           .retries = DEFAULT_RETRIES,
                           .timeout = DEFAULT_TIMEOUT * SECOND,
                           .proxy = store->proxy,
                           .every = store->every,
                           .full_every = -1};
    if (settings_find_key(reader, value, "site"))
        return site_settings_read(reader, value, keys_shared_with_sites, added);
    if (value->type == YAML_MAPPING_NODE)
        return settings_read(reader, value, harvest_keys, added) &&
               (!added->url != !added->table_name ||
                settings_fail(reader, value,
                              "harvest: it needs a url, or else the source that is a table"));
    const setting key = {.name = "harvest"};
    return settings_text(value) && strpbrk(settings_text(value), ":/")
               ? read_url(reader, &key, value, added)
               : setting_text(reader, &key, value, &added->table_name);
}

static bool read_harvests(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *store)
{
    (void)key;
    return settings_for_each_item(reader, value, add_harvest, store);
}

/* ---- Indexes, and the kind of records ---- */

static bool add_subfields(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *all)
{
    const char *text;
    if (!setting_text(reader, &(setting){.name = "indexes"}, value, &text))
        return false;
    g_string_append_printf(all, " %s", text);
    return marc_selectors_read(reader->arena, text) ||
           settings_fail(reader, name,
                         "indexes: \"%s\" is not a tag with subfields, such as 586a or 852hi",
                         text);
}

static bool add_index(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *indexes)
{
    g_autoptr(GString) all = g_string_new(NULL);
    if (!settings_for_each_item(reader, value, add_subfields, all))
        return false;
    const marc_selector *selectors = marc_selectors_read(reader->arena, all->str);
    if (!selectors)
        return settings_fail(reader, name, "indexes: give a tag with subfields, such as 586a");
    return local_indexes_define(indexes, arena_strdup(reader->arena, settings_text(name)),
                                marc_selectors_write(reader->arena, selectors), reader->error) ||
           settings_blame(reader, &(setting){.name = "indexes"}, name);
}

static bool read_indexes(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    local_indexes *indexes = arena_memdup(reader->arena, &default_local_indexes, sizeof *indexes);
    *(const local_indexes **)field = indexes;
    return settings_for_each_pair(reader, key, value, add_index, indexes);
}

static bool read_kind(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    const char *text;
    if (!setting_text(reader, key, value, &text))
        return false;
    *(bool *)field = text_is_one_of(text, "authority authorities");
    return *(bool *)field || text_is_one_of(text, "bibliographic") ||
           settings_fail(reader, value, "kind: expected bibliographic or authority");
}

#define KEY_INDEXES SOURCE_KEY("indexes", read_indexes, local_indexes, 0)
#define KEY_KIND SOURCE_KEY("kind", read_kind, is_authority, 0)

/* ---- What depends on the other sources ---- */

/* It is compared with the sources before it, whose indexes are complete. */
static bool check_indexes_agree(const source_settings *self, const GPtrArray *all_sources,
                                GError **error)
{
    for (guint i = 0; self->local_indexes && all_sources->pdata[i] != self; i++) {
        const source_settings *other = all_sources->pdata[i];
        if (other->local_indexes && g_str_equal(other->url, self->url) &&
            !local_indexes_equal(other->local_indexes, self->local_indexes))
            return error_fail(error,
                              "%s: indexes: the source \"%s\" defines others for the same store",
                              self->where, other->name);
    }
    return true;
}

static bool find_table(harvest_settings *self, const GPtrArray *all_sources, arena *arena,
                       GError **error)
{
    for (guint i = 0; i < all_sources->len; i++) {
        const source_settings *each = all_sources->pdata[i];
        const backend_config *config = each->backend->config;
        if (g_ascii_strcasecmp(each->name, self->table_name) == 0 && config->can_be_mirrored &&
            config->can_be_mirrored(each)) {
            self->table = each;
            self->key = self->label = arena_printf(arena, TABLE_KEY_PREFIX "\"%s\"", each->name);
            return true;
        }
    }
    return error_fail(error, "%s: there is no source \"%s\" that is an SQL table", self->where,
                      self->table_name);
}

/* Whether an earlier harvest fills that store from the same origin. Several sources may name one
 * store. */
static bool is_repeated(const harvest_settings *self, const char *store_url,
                        const GPtrArray *all_sources)
{
    for (guint i = 0; i < all_sources->len; i++) {
        const source_settings *other = all_sources->pdata[i];
        for (const harvest_settings *each = source_harvests(other); each; each = each->next) {
            if (each == self)
                return false;
            if (g_str_equal(other->url, store_url) && g_str_equal(each->key, self->key))
                return true;
        }
    }
    return false;
}

static bool finish(source_settings *settings, const GPtrArray *all_sources, arena *arena,
                   GError **error)
{
    const store_settings *self = (store_settings *)settings;
    if ((self->every || self->proxy) && !self->harvests)
        return error_fail(error, "%s: %s: it needs a harvest:", settings->where,
                          self->every ? "every" : "proxy");
    for (harvest_settings *each = self->harvests; each; each = each->next) {
        if (each->table_name && !find_table(each, all_sources, arena, error))
            return false;
        each->has_credentials = harvest_has_credentials(each);
        if (is_repeated(each, settings->url, all_sources))
            return error_fail(
                error, "%s: the store is filled from there already; list all its sets in one entry",
                each->where);
    }
    copy_indexes_add(settings, all_sources, arena);
    return check_indexes_agree(settings, all_sources, error);
}

/* ---- A store ---- */

static const setting store_keys[] = {
    SOURCE_KEY_USER,
    SOURCE_KEY_PASSWORD,
    SOURCE_KEY_CONNECTIONS,
    SOURCE_KEY_HOLDINGS,
    KEY_INDEXES,
    KEY_KIND,
    {"every", setting_timeout, offsetof(store_settings, every), 0},
    {"proxy", setting_proxy, offsetof(store_settings, proxy), 0},
    {"harvest", read_harvests, 0, 0},
    {0},
};

static bool accepts(const char *url, const char *given_keys)
{
    (void)given_keys;
    return sql_kind_of(url) == DB_SQLITE || sql_kind_of(url) == DB_POSTGRES;
}

static void locate_store(const source_settings *settings, source_location *location)
{
    sql_locate(settings, NULL, location);
}

static const harvest_settings *harvests_of(const source_settings *settings)
{
    return ((const store_settings *)settings)->harvests;
}

const backend_config store_config = {
    .accepts = accepts,
    .size = sizeof(store_settings),
    .keys = store_keys,
    .key_advice = "; for a table, name it with table:",
    .locate = locate_store,
    .finish = finish,
    .resolve_path = sql_resolve_path,
    .harvests = harvests_of,
};

/* ---- A file ---- */

static const setting file_keys[] = {SOURCE_KEY_CHARSET, SOURCE_KEY_SYNTAX, SOURCE_KEY_HOLDINGS,
                                    KEY_INDEXES,        KEY_KIND,          {0}};

static void locate_file(const source_settings *settings, source_location *location)
{
    location_add_file(location, settings->url);
}

static const char *resolve_file(arena *arena, const char *url, const char *folder)
{
    return arena_take(arena, g_canonicalize_filename(url, folder));
}

static bool finish_file(source_settings *settings, const GPtrArray *all_sources, arena *arena,
                        GError **error)
{
    (void)error;
    copy_indexes_add(settings, all_sources, arena);
    return true;
}

/* It has a store's struct, since the settings stay in place when the file has been loaded. */
const backend_config file_config = {
    .size = sizeof(store_settings),
    .keys = file_keys,
    .locate = locate_file,
    .finish = finish_file,
    .resolve_path = resolve_file,
};
