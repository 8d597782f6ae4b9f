#include "backends/z3950/settings.h"

#include "backends/location.h"
#include "backends/systems.h"
#include "base/io/input_file.h"
#include "base/text/text.h"
#include "cql/properties.h"

static bool read_properties(settings_reader *reader, const setting *key, yaml_node_t *value,
                            const cql_index_map **map)
{
    const char *path;
    g_autofree char *text = NULL;
    if (!setting_path(reader, key, value, &path))
        return false;
    if (input_file_read_all(path, &text, NULL, reader->error)) {
        if (cql_properties_read(map, reader->arena,
                                arena_take(reader->arena, g_utf8_make_valid(text, -1)),
                                reader->error))
            return true;
        g_prefix_error(reader->error, "%s:", path);
    }
    return settings_blame(reader, key, value);
}

/* The value is a map, or the path of a file that holds one. */
static bool read_indexes(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    return settings_text(value)
               ? read_properties(reader, key, value, field)
               : settings_read_index_map(reader, key, value, cql_index_map_set_attributes, field);
}

static bool read_truncation(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    unsigned offered = 0;
    bool read = settings_choose_many(reader, key, value, CQL_TRUNCATIONS " none", &offered);
    *(unsigned *)field = ~offered;
    return read;
}

static bool read_attributes(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    int choice = settings_choose(reader, key, value, "bath minimal phrases");
    pqf_profile *profile = field;
    profile->is_minimal = choice == 1;
    profile->marks_phrases = choice == 2;
    return choice >= 0;
}

#define AT(member) offsetof(z3950_settings, member)

static const setting keys[] = {
    SOURCE_KEY_USER,
    SOURCE_KEY_PASSWORD,
    {"group", setting_verbatim, AT(group), 0},
    SOURCE_KEY_CA_FILE,
    SOURCE_KEY_CONNECTIONS,
    SOURCE_KEYS_OF_SYSTEMS,
    SOURCE_KEY_CHARSET,
    {"holdings-charset", setting_charset, AT(holdings_charset), 0},
    {"query-charset", setting_charset, AT(query_charset), 0},
    {"negotiate", setting_flag, AT(negotiates), 0},
    SOURCE_KEY_SYNTAX,
    SOURCE_KEY_SCHEMA,
    SOURCE_KEY_HOLDINGS,
    SOURCE_KEY_PAGE_SIZE,
    {"message-size", setting_size, AT(message_size), 128 << 20},
    {"piggyback", setting_flag, AT(piggybacks), 0},
    SOURCE_KEY_SORTS,
    SOURCE_KEY_WORD_FORMS,
    SOURCE_KEY_TITLE_SEARCH,
    {"indexes", read_indexes, AT(common.indexes), 0},
    {"attributes", read_attributes, AT(profile), 0},
    {"truncation", read_truncation, AT(profile.lacking), 0},
    {0},
};

const char *z_after_scheme(const char *url)
{
    static const char *const schemes[] = {
        "z3950://", "z39.50s://", "z39.50r://", "z39.50://", "tcp://",
        "tcp:",     "z3950s://",  "ssl://",     "ssl:"};
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++)
        if (text_after(url, schemes[i]))
            return text_after(url, schemes[i]);
    return NULL;
}

/* YAZ's users also write host:port/database, without a scheme. */
static bool accepts(const char *url, const char *given_keys)
{
    (void)given_keys;
    return z_after_scheme(url) ||
           g_regex_match_simple("^([^/:]+|\\[[^/]+\\]):[0-9]+(/|$)", url, G_REGEX_RAW, 0);
}

/* A login without a password is sent as one string, which targets read as user/password. */
static void locate(const source_settings *settings, source_location *location)
{
    address_parts parts = address_split(location->arena, settings->url, settings->user);
    location_add_databases(location, parts);
    if (!settings->password && strchr(parts.user, '/')) {
        parts.user = arena_strndup(location->arena, parts.user, strcspn(parts.user, "/"));
        location_add_databases(location, parts);
    }
}

static const char *group_of(const source_settings *settings)
{
    return z3950_settings_of(settings)->group;
}

const backend_config z3950_config = {
    .accepts = accepts,
    .size = sizeof(z3950_settings),
    .defaults = &(const z3950_settings){.piggybacks = true},
    .keys = keys,
    .section = "z3950",
    .identity = "init",
    .locate = locate,
    .other_credential = group_of,
};
