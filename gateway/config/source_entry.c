#include "gateway/config/source_entry.h"

#include "backends/registry.h"
#include "base/io/input_file.h"
#include "base/text/text.h"
#include "cql/properties.h"
#include "gateway/config/harvest_entry.h"
#include "gateway/config/values.h"

#define KEYS_OF_EVERY_SOURCE "url title allow timeout known-item record-url"
#define KEYS_OF_A_FILE "charset syntax"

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

static bool maps_to_names(const source_settings *settings)
{
    const backend *kind = settings->url ? backend_for(settings) : NULL;
    return kind && kind->index_mapping == MAPS_TO_NAMES;
}

static bool add_index(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    source_settings *settings = target;
    const setting key = {.name = settings_text(name)};
    bool renames = maps_to_names(settings);
    const char *meaning;
    return setting_text(reader, &key, value, &meaning) &&
           ((renames ? cql_index_map_rename : cql_index_map_set_attributes)(
                &settings->indexes, reader->arena, key.name, meaning, reader->error) ||
            settings_blame(reader, &key, value));
}

static bool read_properties(settings_reader *reader, const setting *key, yaml_node_t *value,
                            source_settings *settings)
{
    const char *path;
    g_autofree char *text = NULL;
    if (maps_to_names(settings))
        return settings_fail(reader, value, "%s: a file of attributes is for Z39.50", key->name);
    if (!setting_path(reader, key, value, &path))
        return false;
    if (input_file_read_all(path, &text, NULL, reader->error)) {
        if (cql_properties_read(&settings->indexes, reader->arena,
                                arena_take(reader->arena, g_utf8_make_valid(text, -1)),
                                reader->error))
            return true;
        g_prefix_error(reader->error, "%s:", path);
    }
    return settings_blame(reader, key, value);
}

static bool read_allow(settings_reader *reader, const setting *key, yaml_node_t *value,
                       void *settings)
{
    const database_settings *own =
        config_database(reader->context, ((source_settings *)settings)->name);
    return setting_groups(reader, key, value, &((database_settings *)own)->allow);
}

static bool read_indexes(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *settings)
{
    return settings_text(value) ? read_properties(reader, key, value, settings)
                                : settings_each(reader, key, value, add_index, settings);
}

static bool read_syntax(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    if (settings_choose(reader, key, value, SOURCE_SYNTAXES) < 0)
        return false;
    *(source_syntax *)field = *source_syntax_named(settings_text(value));
    return true;
}

static bool read_sorts(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return settings_choose_many(reader, key, value, "title creator date", field);
}

static bool read_truncation(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    unsigned offered = 0;
    bool read = settings_choose_many(reader, key, value, PQF_TRUNCATIONS " none", &offered);
    *(unsigned *)field = ~offered;
    return read;
}

static bool read_attributes(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    int choice = settings_choose(reader, key, value, "bath minimal");
    *(bool *)field = choice > 0;
    return choice >= 0;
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

static bool read_sql_name(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *field)
{
    sql_name *name = field;
    name->place = arena_printf(reader->arena, "%s: %s%s", settings_place(reader, value),
                               reader->subject, key->name);
    return setting_text(reader, key, value, &name->name);
}

typedef struct {
    dc_element element;
    mapped_column **end;
} column_list;

static bool add_column(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    static const setting keys[] = {
        {"column", read_sql_name, offsetof(mapped_column, column), 0},
        {"separator", setting_verbatim, offsetof(mapped_column, separator), 0},
        {0},
    };
    column_list *list = target;
    mapped_column *added = *list->end = arena_array(reader->arena, mapped_column, 1);
    added->element = list->element;
    list->end = &added->next;
    if (value->type != YAML_MAPPING_NODE)
        return read_sql_name(reader, &(setting){.name = dc_name(added->element)}, value,
                             &added->column);
    return settings_read(reader, value, keys, added) &&
           (added->column.name || settings_fail(reader, value, "it needs a column"));
}

static bool add_element(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                        void *target)
{
    column_list *list = target;
    const char *typed = settings_text(name);
    typed = text_after(typed, "dc.") || text_after(typed, "dc:") ? typed + 3 : typed;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (list->element = 0; list->element < DC_COUNT; list->element++) {
        if (text_is_one_of(typed, dc_name(list->element)))
            return settings_each_item(reader, value, add_column, list);
        g_ptr_array_add(names, (char *)dc_name(list->element));
    }
    const char *advice = settings_suggest(reader, typed, names);
    return settings_fail(reader, name, "fields: \"%s\" is not an element of Dublin Core%s", typed,
                         *advice ? advice : "; write element: column, as in creator: author");
}

static bool read_fields(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    return settings_each(reader, key, value, add_element, &(column_list){.end = field});
}

#define AT(member) offsetof(source_settings, member)

static const setting keys[] = {
    {"url", read_url, AT(url), 0},
    {"title", setting_text, AT(title), 0},
    {"allow", read_allow, 0, 0},
    {"timeout", setting_timeout, AT(timeout), 0},
    {"record-url", setting_link_template, AT(record_url), 0},
    {"known-item", read_query, AT(known_item), 0},
    {"user", setting_verbatim, AT(user), 0},
    {"password", setting_verbatim, AT(password), 0},
    {"group", setting_verbatim, AT(group), 0},
    {"ca-file", setting_ca_file, AT(ca_file), 0},
    {"connections", setting_count, AT(connections), 10000},
    {"charset", setting_charset, AT(charset), 0},
    {"holdings-charset", setting_charset, AT(holdings_charset), 0},
    {"query-charset", setting_charset, AT(query_charset), 0},
    {"negotiate", setting_flag, AT(negotiates), 0},
    {"syntax", read_syntax, AT(syntax), 0},
    {"schema", setting_text, AT(schema), 0},
    {"page-size", setting_count, AT(page_size), 10000},
    {"message-size", setting_size, AT(message_size), 128 << 20},
    {"piggyback", setting_flag, AT(piggybacks), 0},
    {"sorts", read_sorts, AT(sorts), 0},
    {"indexes", read_indexes, 0, 0},
    {"attributes", read_attributes, AT(profile.is_minimal), 0},
    {"truncation", read_truncation, AT(profile.lacking), 0},
    {"version", read_version, AT(version), 0},
    {"method", read_method, AT(method), 0},
    {"every", setting_timeout, AT(every), 0},
    {"harvest", harvest_entries_read, 0, 0},
    {"table", read_sql_name, AT(table), 0},
    {"id", read_sql_name, AT(id), 0},
    {"fields", read_fields, AT(fields), 0},
    {"marc", read_sql_name, AT(marc), 0},
    {0},
};

static bool check_keys_apply(settings_reader *reader, yaml_node_t *mapping,
                             const source_settings *settings)
{
    const backend *kind = backend_for(settings);
    for (const setting *key = keys; key->name; key++) {
        const yaml_node_t *given = settings_find_key(reader, mapping, key->name);
        if (given && !text_is_one_of(key->name, KEYS_OF_EVERY_SOURCE) &&
            !text_is_one_of(key->name, kind ? kind->keys : KEYS_OF_A_FILE))
            return settings_fail(reader, given, "\"%s\" does not apply to a %s%s", key->name,
                                 kind ? kind->name : "file",
                                 kind && kind->key_advice ? kind->key_advice : "");
    }
    return true;
}

bool source_entry_read(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                       source_settings *settings)
{
    if (value->type == YAML_SCALAR_NODE)
        return read_url(reader, &keys[0], value, &settings->url);
    if (!settings_read(reader, value, keys, settings))
        return false;
    return settings->url ? check_keys_apply(reader, value, settings)
                         : settings_fail(reader, name, "it needs a url");
}
