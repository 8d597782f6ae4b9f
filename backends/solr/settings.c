#include "backends/solr/settings.h"

#include "backends/location.h"
#include "backends/systems.h"
#include "base/text/text.h"
#include "cql/solr/target.h"

#define SCHEME "solr+"

const char *const solr_facet_names[FACET_SOURCE] = {
    [FACET_CREATOR] = "creator", [FACET_SUBJECT] = "subject", [FACET_TYPE] = "type"};

bool solr_map_has_elements(const solr_map *map)
{
    for (dc_element element = 0; element < DC_COUNT; element++)
        if (map->elements[element])
            return true;
    return false;
}

const char *solr_address(arena *arena, const source_settings *settings, const char *path)
{
    const char *url = text_after(settings->url, SCHEME);
    return arena_printf(arena, "%s%s%s", url, g_str_has_suffix(url, "/") ? "" : "/", path);
}

/* ---- Names of fields ---- */

typedef struct {
    const setting *key;
    bool takes_boosts;
    GString *names;
} field_list_parser;

static bool add_names(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    const field_list_parser *self = target;
    const char *text;
    if (!setting_text(reader, self->key, value, &text))
        return false;
    g_auto(GStrv) items = g_strsplit_set(text, " \t\n,", -1);
    for (char **item = items; *item; item++) {
        if (!**item)
            continue;
        const char *field = solr_first_field(reader->arena, *item);
        const char *boost = *item + strlen(field);
        if (!solr_is_field_name(field) ||
            (*boost && !(self->takes_boosts &&
                         g_regex_match_simple("^\\^[0-9]{1,6}(\\.[0-9]{1,6})?$", boost, 0, 0))))
            return settings_fail(reader, value, "%s: \"%s\" is not the name of a field, such as %s",
                                 self->key->name, *item,
                                 self->takes_boosts ? "title or title^2.5" : "title");
        text_append_item(self->names, " ", *item);
    }
    return true;
}

/* The names may be in a list, or have spaces or commas between them. */
static bool read_names(settings_reader *reader, const setting *key, yaml_node_t *value,
                       bool takes_boosts, const char **names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!settings_for_each_item(reader, value, add_names,
                                &(field_list_parser){key, takes_boosts, text}))
        return false;
    *names = arena_strdup(reader->arena, text->str);
    return text->len > 0 || settings_fail(reader, value, "%s: name a field", key->name);
}

static bool read_fields(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    return read_names(reader, key, value, false, field);
}

static bool read_field(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    const char **name = field;
    return read_names(reader, key, value, false, name) &&
           (!strchr(*name, ' ') || settings_fail(reader, value, "%s: name one field", key->name));
}

/* ---- The keys ---- */

static bool add_index(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *map)
{
    const setting key = {.name = settings_text(name)};
    const char *fields;
    return read_names(reader, &key, value, true, &fields) &&
           (cql_index_map_set_fields(map, reader->arena, key.name, fields, reader->error) ||
            settings_blame(reader, &key, value));
}

static bool read_indexes(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    return settings_for_each_pair(reader, key, value, add_index, field);
}

/* Reads a mapping into an array of texts. `names` has the key for each item, or NULL. */
static bool read_array(settings_reader *reader, yaml_node_t *mapping, const char *const *names,
                       size_t count, setting_fn *read, void *array)
{
    setting *keys = arena_array(reader->arena, setting, count + 1);
    for (size_t i = 0, used = 0; i < count; i++)
        if (names[i])
            keys[used++] = (setting){names[i], read, i * sizeof(const char *), 0};
    return settings_read(reader, mapping, keys, array);
}

static bool read_elements(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *field)
{
    (void)key;
    const char *names[DC_COUNT];
    for (dc_element element = 0; element < DC_COUNT; element++)
        names[element] = dc_name(element);
    return read_array(reader, value, names, DC_COUNT, read_fields, field);
}

static bool read_facets(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    (void)key;
    return read_array(reader, value, solr_facet_names, FACET_SOURCE, read_field, field);
}

static bool read_sorts(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    (void)key;
    return read_array(reader, value, source_sort_names, FILING_FIELDS, read_field, field);
}

static bool read_handler(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    const char **name = field;
    if (!setting_text(reader, key, value, name))
        return false;
    *name += **name == '/';
    return g_regex_match_simple("^[\\w-]+(/[\\w-]+)*\\z", *name, G_REGEX_RAW, 0) ||
           settings_fail(reader, value, "%s: give a name such as select", key->name);
}

#define AT(member) offsetof(solr_settings, member)

static const setting keys[] = {
    SOURCE_KEY_USER,
    SOURCE_KEY_PASSWORD,
    SOURCE_KEY_CA_FILE,
    SOURCE_KEY_CONNECTIONS,
    SOURCE_KEYS_OF_SYSTEMS,
    SOURCE_KEY_SYNTAX,
    SOURCE_KEY_HOLDINGS,
    SOURCE_KEY_PAGE_SIZE,
    SOURCE_KEY_SORTS,
    SOURCE_KEY_WORD_FORMS,
    {"indexes", read_indexes, AT(common.indexes), 0},
    {"id", read_field, AT(map.key), 0},
    {"fields", read_elements, AT(map.elements), 0},
    {"marc", read_field, AT(map.marc), 0},
    {"facets", read_facets, AT(map.facets), 0},
    {"sort-fields", read_sorts, AT(map.sorts), 0},
    {"handler", read_handler, AT(handler), 0},
    {"filter", setting_text, AT(filter), 0},
    {0},
};

static bool accepts(const char *url, const char *given_keys)
{
    (void)given_keys;
    return text_after(url, SCHEME "http://") || text_after(url, SCHEME "https://");
}

/* Solr ranks its hits, so it needs no second search for those with the whole title. */
static bool finish(source_settings *settings, const GPtrArray *all_sources, arena *arena,
                   GError **error)
{
    (void)all_sources, (void)arena, (void)error;
    settings->asks_for_title = false;
    return true;
}

/* An address may name several collections, as in host/solr/books,serials. */
static void locate(const source_settings *settings, source_location *location)
{
    arena *arena = location->arena;
    address_parts parts =
        address_split_http(arena, text_after(settings->url, SCHEME), settings->user);
    const char *path = parts.path;
    const char *last = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    g_auto(GStrv) names = g_strsplit(*last ? last : ",", ",", -1);
    for (char **name = names; *name; name++) {
        parts.path = arena_printf(arena, "%.*s%s", (int)(last - path), path, *name);
        location_add_database(location, parts);
    }
}

const backend_config solr_config = {
    .accepts = accepts,
    .size = sizeof(solr_settings),
    .defaults = &(const solr_settings){.handler = "select"},
    .keys = keys,
    .section = "solr",
    .identity = "fields",
    .locate = locate,
    .finish = finish,
};
