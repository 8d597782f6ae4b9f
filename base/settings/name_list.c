#include "base/settings/name_list.h"

#include "base/settings/values.h"

#include <string.h>

name_list names_join(arena *arena, name_list names, name_list more)
{
    size_t count = names ? g_strv_length((char **)names) : 0;
    name_list all = arena_array(arena, const char *, count + g_strv_length((char **)more) + 1);
    for (size_t i = 0; i < count; i++)
        all[i] = names[i];
    while (*more)
        all[count++] = *more++;
    return all;
}

typedef struct {
    const setting *key;
    const char *shape;
    const char *wanted;
    name_list *names;
} name_list_parser;

static bool add_name(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    const name_list_parser *self = target;
    const char *text;
    if (!setting_text(reader, self->key, value, &text))
        return false;
    const char *lower = arena_take(
        reader->arena, g_utf8_strdown(text, (gssize)strlen(text) - g_str_has_suffix(text, "/")));
    *self->names = names_join(reader->arena, *self->names, (const char *[]){lower, NULL});
    return g_regex_match_simple(self->shape, lower, 0, 0) ||
           settings_fail(reader, value, "%s: expected a list such as %s", self->key->name,
                         self->wanted);
}

static bool read_names(settings_reader *reader, yaml_node_t *value, name_list_parser how)
{
    *how.names = arena_array(reader->arena, const char *, 1);
    return settings_for_each_item(reader, value, add_name, &how);
}

bool setting_groups(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return read_names(reader, value,
                      (name_list_parser){key, "^[^,;/]+\\z", "[staff, campus]", field});
}

bool setting_origins(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return read_names(reader, value,
                      (name_list_parser){key, "^(\\*|https?://[][a-z0-9.:_-]+)\\z",
                                         "[\"https://portal.example.org\"], with no paths", field});
}
