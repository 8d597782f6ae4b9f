#include "gateway/config/source_section.h"

#include "backends/registry.h"
#include "base/text/text.h"

static bool read_url(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    const char **url = field;
    if (!setting_text(reader, key, value, url))
        return false;
    *url = config_read_url(reader->context, *url, settings_folder(reader), reader->error);
    return *url || settings_blame(reader, key, value);
}

static bool read_query(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (!setting_text(reader, key, value, field))
        return false;
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query =
        cql_parse(*(const char **)field, &((config *)reader->context)->cql, &problem);
    return query || settings_fail(reader, value, "%s: %s", key->name, problem->reason);
}

static bool read_allow(settings_reader *reader, const setting *key, yaml_node_t *value,
                       void *settings)
{
    return setting_groups(reader, key, value,
                          &config_own_database(reader->context, settings)->allow);
}

/* The url comes first, and is read before the rest, because it chooses the back end. */
static const setting common_keys[] = {
    SOURCE_KEY("url", read_url, url, 0),
    SOURCE_KEY("title", setting_text, title, 0),
    {"allow", read_allow, 0, 0},
    SOURCE_KEY("timeout", setting_timeout, timeout, 0),
    SOURCE_KEY("record-url", setting_link_template, record_url, 0),
    SOURCE_KEY("known-item", read_query, known_item, 0),
    SOURCE_KEY("optional", setting_flag, is_optional, 0),
    {0},
};

static const char *list_given_keys(settings_reader *reader, yaml_node_t *section,
                                   const setting *all_keys)
{
    g_autoptr(GString) given_keys = g_string_new(NULL);
    for (const setting *key = all_keys; key->name; key++)
        if (settings_find_key(reader, section, key->name))
            text_append_item(given_keys, " ", key->name);
    return arena_strdup(reader->arena, given_keys->str);
}

/* Gives the back end for the source, or NULL if one of its keys is for another back end. */
static const backend *choose_backend(settings_reader *reader, yaml_node_t *section, const char *url,
                                     const setting *all_keys)
{
    const backend *chosen = backend_for(url, list_given_keys(reader, section, all_keys));
    const backend_config *own = chosen->config;
    for (const setting *key = all_keys; key->name; key++) {
        const yaml_node_t *given = settings_find_key(reader, section, key->name);
        if (given && !settings_table_has(common_keys, key->name) &&
            !settings_table_has(own->keys, key->name)) {
            settings_fail(reader, given, "\"%s\" does not apply to a %s%s", key->name, chosen->name,
                          own->key_advice ? own->key_advice : "");
            return NULL;
        }
    }
    return chosen;
}

/* A source may be written as its URL alone. This gives NULL after an error. */
static const char *find_url(settings_reader *reader, yaml_node_t *name, yaml_node_t *section,
                            const setting *all_keys)
{
    static const setting keys[] = {{"url", read_url, 0, 0}, {0}};
    const char *url = NULL;
    bool is_read = section->type == YAML_SCALAR_NODE
                       ? read_url(reader, keys, section, &url)
                       : settings_check_keys(reader, section, all_keys) &&
                             settings_read_values(reader, section, keys, &url);
    return is_read && (url || settings_fail(reader, name, "it needs a url")) ? url : NULL;
}

bool source_section_read(settings_reader *reader, yaml_node_t *name, yaml_node_t *value)
{
    config *whole = reader->context;
    g_autoptr(arena) scratch = arena_new();
    const setting *all_keys = backend_all_keys(scratch, common_keys);
    const char *url = find_url(reader, name, value, all_keys);
    const backend *chosen = url ? choose_backend(reader, value, url, all_keys) : NULL;
    if (!chosen)
        return false;
    source_settings *settings =
        config_add_source(whole, chosen, settings_text(name), url, settings_where(reader, name));
    settings->given_keys = list_given_keys(reader, value, all_keys);
    if (!settings_read_values(reader, value, common_keys + 1, settings) ||
        !settings_read_values(reader, value, chosen->config->keys, settings))
        return false;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    settings_digest(reader, value, "allow", digest);
    config_complete_source(whole, settings, digest);
    config_own_database(whole, settings)->title = settings->title;
    return true;
}

bool source_section_finish(config *config, GError **error)
{
    const GPtrArray *sources = config->everything.sources;
    for (guint i = 0; i < sources->len; i++) {
        source_settings *each = sources->pdata[i];
        const backend_config *own = each->backend->config;
        if (own->finish && !own->finish(each, sources, config->arena, error))
            return false;
    }
    return true;
}
