#include "backends/sru/settings.h"

#include "backends/location.h"
#include "backends/systems.h"
#include "base/text/text.h"
#include "base/text/text_array.h"

#include <stdlib.h>
#include <string.h>

static bool read_indexes(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    return settings_text(value)
               ? settings_fail(reader, value, "%s: a file of attributes is for Z39.50", key->name)
               : settings_read_index_map(reader, key, value, cql_index_map_rename, field);
}

static bool read_version(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    int choice = settings_choose(reader, key, value, "1.1 1.2 2.0");
    *(remote_version *)field = MAX(choice, 0);
    return choice >= 0;
}

static bool read_method(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    int choice = settings_choose(reader, key, value, "get post soap");
    *(remote_method *)field = MAX(choice, 0);
    return choice >= 0;
}

static bool read_relations(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    static const setting kinds[] = {{"word", setting_text, offsetof(remote_relations, word), 0},
                                    {"phrase", setting_text, offsetof(remote_relations, phrase), 0},
                                    {"exact", setting_text, offsetof(remote_relations, exact), 0},
                                    {0}};
    (void)key;
    return settings_read(reader, value, kinds, field);
}

#define AT(member) offsetof(sru_settings, member)

static const setting keys[] = {
    SOURCE_KEY_USER,
    SOURCE_KEY_PASSWORD,
    SOURCE_KEY_CA_FILE,
    SOURCE_KEY_CONNECTIONS,
    SOURCE_KEYS_OF_SYSTEMS,
    {"charset", setting_reply_charset, AT(reply_charset), 0},
    SOURCE_KEY_SCHEMA,
    SOURCE_KEY_HOLDINGS,
    SOURCE_KEY_PAGE_SIZE,
    SOURCE_KEY_SORTS,
    SOURCE_KEY_WORD_FORMS,
    SOURCE_KEY_TITLE_SEARCH,
    {"indexes", read_indexes, AT(common.indexes), 0},
    SOURCE_KEY("truncation", setting_truncation, lacking, 0),
    {"relations", read_relations, AT(relations), 0},
    {"nothing-found", setting_pattern, AT(nothing_found), 0},
    {"refusal", setting_pattern, AT(refusal), 0},
    {"version", read_version, AT(version), 0},
    {"method", read_method, AT(method), 0},
    {0},
};

static bool accepts(const char *url, const char *given_keys)
{
    (void)given_keys;
    return text_after(url, "http://") || text_after(url, "https://");
}

/* Gives the parameters in alphabetical order. A + and a space count as the same. */
static const char *sort_parameters(arena *arena, const char *query)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(query), " ", '+');
    g_auto(GStrv) pairs = g_strsplit(spaced, "&", -1);
    qsort(pairs, g_strv_length(pairs), sizeof *pairs, text_array_compare);
    const char *sorted = arena_take(arena, g_strjoinv("&", pairs));
    return sorted + strspn(sorted, "&");
}

static void locate(const source_settings *settings, source_location *location)
{
    arena *arena = location->arena;
    address_parts parts = address_split_http(arena, settings->url, settings->user);
    parts.query = sort_parameters(arena, parts.query);
    location_add_databases(location, parts);
}

const backend_config sru_config = {
    .accepts = accepts,
    .size = sizeof(sru_settings),
    .defaults = &(const sru_settings){.version = REMOTE_1_2},
    .keys = keys,
    .section = "sru",
    .identity = "explain",
    .locate = locate,
};
