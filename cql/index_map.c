#include "cql/index_map.h"

#include "base/error.h"
#include "base/text/edit_distance.h"
#include "base/text/text.h"
#include "cql/bib1.h"

#include <string.h>

static const cql_index_map *find_mapping(const cql_index_map *map, const char *name)
{
    name = text_skip_prefix(name, "dc.");
    while (map && g_ascii_strcasecmp(text_skip_prefix(map->name, "dc."), name) != 0)
        map = map->next;
    return map;
}

static bool read_attribute(arena *arena, const char *text, bib1_attribute *attribute)
{
    if (!g_regex_match_simple("^[1-9][0-9]?=[A-Za-z0-9_./:-]+$", text, 0, 0))
        return false;
    attribute->type = (int)g_ascii_strtoll(text, NULL, 10);
    attribute->value = arena_strdup(arena, strchr(text, '=') + 1);
    return true;
}

static bool read_attributes(arena *arena, const char *text, cql_index_map *mapping, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t,;", -1);
    bib1_attribute *attributes = arena_array(arena, bib1_attribute, g_strv_length(words));
    for (char **word = words; *word; word++) {
        if (!**word || g_str_equal(*word, "@attr"))
            continue;
        if (!read_attribute(arena, *word, &attributes[mapping->count++]))
            return error_fail(error, "\"%s\" is not a Bib-1 attribute, such as 1=1004", *word);
    }
    mapping->attributes = attributes;
    return mapping->count > 0 || error_fail(error, "give attributes such as 1=1004, or none");
}

static bool has_use(const cql_index_map *mapping)
{
    for (size_t i = 0; i < mapping->count; i++)
        if (mapping->attributes[i].type == BIB1_USE)
            return true;
    return false;
}

static const cql_index *misspelt_index(const char *name)
{
    for (const cql_index *index = cql_indexes; index->name; index++)
        if (strchr(name, '.') && edit_distance(name, index->name, 1) <= 1)
            return index;
    return NULL;
}

static cql_index_map *add_mapping(const cql_index_map **map, arena *arena, const char *index,
                                  GError **error)
{
    const cql_index *known = cql_index_find(index, true);
    const char *name = known ? known->name : arena_strdup(arena, index);
    if (!known && misspelt_index(index)) {
        error_set(error, "there is no such index (did you mean \"%s\"?)",
                  misspelt_index(index)->name);
        return NULL;
    }
    if (find_mapping(*map, name)) {
        error_set(error, "%s is mapped twice", name);
        return NULL;
    }
    cql_index_map *mapping = arena_array(arena, cql_index_map, 1);
    *mapping = (cql_index_map){.name = name, .next = *map};
    *map = mapping;
    return mapping;
}

bool cql_index_map_set_attributes(const cql_index_map **map, arena *arena, const char *index,
                                  const char *attributes, GError **error)
{
    cql_index_map *mapping = add_mapping(map, arena, index, error);
    if (!mapping || text_is_one_of(attributes, "none"))
        return mapping;
    const cql_index *known = cql_index_find(index, true);
    return read_attributes(arena, attributes, mapping, error) &&
           (has_use(mapping) || (known && known->use) ||
            error_fail(error, "%s needs a use attribute, such as 1=4", index));
}

bool cql_index_map_rename(const cql_index_map **map, arena *arena, const char *index,
                          const char *renamed, GError **error)
{
    cql_index_map *mapping = add_mapping(map, arena, index, error);
    if (!mapping || text_is_one_of(renamed, "none"))
        return mapping;
    mapping->renamed = arena_strdup(arena, renamed);
    return !strpbrk(renamed, " \t\n()=<>/\"\\") ||
           error_fail(error, "give the server's name for the index, such as alma.title, or none");
}

bool cql_index_map_set_fields(const cql_index_map **map, arena *arena, const char *index,
                              const char *fields, GError **error)
{
    cql_index_map *mapping = add_mapping(map, arena, index, error);
    if (mapping && !text_is_one_of(fields, "none"))
        mapping->renamed = arena_strdup(arena, fields);
    return mapping;
}

const cql_index_map *cql_index_map_join(arena *arena, const cql_index_map *first,
                                        const cql_index_map *second)
{
    if (!first)
        return second;
    cql_index_map *copy = arena_memdup(arena, first, sizeof *first);
    copy->next = cql_index_map_join(arena, first->next, second);
    return copy;
}

const cql_index_map *cql_index_map_find(const cql_index_map *map, const char *name)
{
    const cql_index_map *found = find_mapping(map, name);
    const char *local = found ? NULL : bib1_local_index(name);
    return local ? find_mapping(map, local) : found;
}
