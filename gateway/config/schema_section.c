#include "gateway/config/schema_section.h"

#include "base/settings/values.h"
#include "gateway/config/config.h"
#include "records/formats/formats.h"

static bool read_stylesheet(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    const char *path;
    if (!setting_path(reader, key, value, &path))
        return false;
    *(stylesheet **)field = stylesheet_compile(path, reader->error);
    return *(stylesheet **)field || settings_blame(reader, key, value);
}

static bool read_from(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    if (settings_choose(reader, key, value, "marcxml dc mods marcxchange") < 0)
        return false;
    *(const record_format **)field = format_for_schema(settings_text(value));
    return true;
}

static bool check_is_free(settings_reader *reader, const yaml_node_t *node, const char *name)
{
    return (!format_for_schema(name) && !config_schema(reader->context, name)) ||
           settings_fail(reader, node, "there is a schema \"%s\" already", name);
}

static bool read_identifier(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    const char *identifier;
    if (!setting_text(reader, key, value, &identifier) || !check_is_free(reader, value, identifier))
        return false;
    *(const char **)field = identifier;
    return true;
}

static const setting keys[] = {
    {"stylesheet", read_stylesheet, offsetof(user_schema, stylesheet), 0},
    {"from", read_from, offsetof(user_schema, from), 0},
    {"identifier", read_identifier, offsetof(user_schema, identifier), 0},
    {"title", setting_text, offsetof(user_schema, title), 0},
    {0},
};

static bool add_schema(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    const char *text = arena_strdup(reader->arena, settings_text(name));
    reader->subject = arena_printf(reader->arena, "schema \"%s\": ", text);
    if (!check_is_free(reader, name, text))
        return false;
    user_schema *added = arena_memdup(
        reader->arena, &(user_schema){text, text, text, &format_marcxml, NULL}, sizeof *added);
    g_ptr_array_add(((config *)target)->schemas, added);
    if (value->type == YAML_SCALAR_NODE)
        return read_stylesheet(reader, &keys[0], value, &added->stylesheet);
    return settings_read(reader, value, keys, added) &&
           (added->stylesheet || settings_fail(reader, name, "it needs a stylesheet"));
}

bool schema_section_read(settings_reader *reader, const setting *key, yaml_node_t *value,
                         void *field)
{
    bool read = settings_for_each_pair(reader, key, value, add_schema, field);
    reader->subject = "";
    return read;
}
