#include "gateway/config/harvest_entry.h"

#include "base/error.h"

#include "base/text/text.h"
#include "gateway/config/credentials.h"
#include "gateway/config/values.h"

#include <string.h>

#define SECOND ((milliseconds)1000)

enum { DEFAULT_RETRIES = 3, DEFAULT_TIMEOUT = 120 };

static void add_set(arena *arena, harvest_settings *self, const char *spec)
{
    self->sets = arena_grow(arena, self->sets, self->set_count, sizeof *self->sets);
    self->sets[self->set_count++] = spec;
}

/* People paste a whole OAI-PMH request. Returns the rest of its query, or NULL. */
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

/* Its key has no scheme, so that a repository that moves to https is still the same one. */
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
    return settings_each_item(reader, value, read_set, target);
}

static bool read_retries(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    *(size_t *)field = 0;
    return g_strcmp0(settings_text(value), "0") == 0 || setting_count(reader, key, value, field);
}

#define AT(member) offsetof(harvest_settings, member)

static const setting keys[] = {
    {"url", read_url, 0, 0},
    {"source", setting_text, AT(table_name), 0},
    {"format", setting_text, AT(format), 0},
    {"sets", read_sets, 0, 0},
    {"user", setting_verbatim, AT(user), 0},
    {"password", setting_verbatim, AT(password), 0},
    {"ca-file", setting_ca_file, AT(ca_file), 0},
    {"every", setting_timeout, AT(every), 0},
    {"full-every", setting_duration, AT(full_every), 0},
    {"timeout", setting_timeout, AT(timeout), 0},
    {"retries", read_retries, AT(retries), 20},
    {0},
};

static bool add_harvest(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                        void *target)
{
    (void)name;
    source_settings *store = target;
    harvest_settings **end = &store->harvests;
    while (*end)
        end = &(*end)->next;
    harvest_settings *added = *end = arena_array(reader->arena, harvest_settings, 1);
    *added =
        (harvest_settings){.place = arena_printf(reader->arena, "%s: %sharvest",
                                                 settings_place(reader, value), reader->subject),
                           .retries = DEFAULT_RETRIES,
                           .timeout = DEFAULT_TIMEOUT * SECOND,
                           .every = store->every,
                           .full_every = -1};
    if (value->type == YAML_MAPPING_NODE)
        return settings_read(reader, value, keys, added) &&
               (!added->url != !added->table_name ||
                settings_fail(reader, value,
                              "harvest: it needs a url, or else the source that is a table"));
    const setting key = {.name = "harvest"};
    return settings_text(value) && strpbrk(settings_text(value), ":/")
               ? read_url(reader, &key, value, added)
               : setting_text(reader, &key, value, &added->table_name);
}

bool harvest_entries_read(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *field)
{
    (void)key;
    return settings_each_item(reader, value, add_harvest, field);
}

static const char *table_key(arena *arena, const source_settings *table)
{
    return arena_printf(arena, TABLE_KEY_PREFIX "\"%s\"", table->name);
}

static bool find_table(config *config, harvest_settings *self, GError **error)
{
    self->table = config_source(config, self->table_name);
    if (!self->table || !self->table->table.name)
        return error_fail(error, "%s: there is no source \"%s\" that is an SQL table", self->place,
                          self->table_name);
    self->key = self->label = table_key(config->arena, self->table);
    return true;
}

bool harvest_entries_finish(config *config, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < config->everything.sources->len; i++) {
        const source_settings *store = config->everything.sources->pdata[i];
        if (store->every && !store->harvests)
            return error_fail(error, "%s: every: it needs a harvest:", store->place);
        for (harvest_settings *each = store->harvests; each; each = each->next) {
            if (each->table_name && !find_table(config, each, error))
                return false;
            each->has_credentials = harvest_has_credentials(each);
            if (!g_hash_table_add(seen, g_strconcat(store->url, " ", each->key, NULL)))
                return error_fail(
                    error,
                    "%s: the store is filled from there already; list all its sets in one entry",
                    each->place);
        }
    }
    return true;
}
