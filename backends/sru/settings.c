#include "backends/sru/settings.h"

#include "backends/location.h"
#include "base/text/text.h"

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

#define AT(member) offsetof(sru_settings, member)

static const setting keys[] = {
    SOURCE_KEY_USER,
    SOURCE_KEY_PASSWORD,
    SOURCE_KEY_CA_FILE,
    SOURCE_KEY_CONNECTIONS,
    SOURCE_KEY_SCHEMA,
    SOURCE_KEY_PAGE_SIZE,
    SOURCE_KEY_SORTS,
    {"indexes", read_indexes, AT(common.indexes), 0},
    {"version", read_version, AT(version), 0},
    {"method", read_method, AT(method), 0},
    {0},
};

static bool accepts(const char *url, const char *given_keys)
{
    (void)given_keys;
    return text_after(url, "http://") || text_after(url, "https://");
}

static void locate(const source_settings *settings, source_location *location)
{
    location_add_databases(location, address_split(location->arena, settings->url, settings->user));
}

const backend_config sru_config = {
    .accepts = accepts,
    .size = sizeof(sru_settings),
    .defaults = &(const sru_settings){.version = REMOTE_1_2},
    .keys = keys,
    .locate = locate,
};
