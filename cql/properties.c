#include "cql/properties.h"

#include "base/error.h"
#include "base/text/decode.h"
#include "base/text/text.h"

#include <string.h>

typedef struct {
    arena *arena;
    const cql_index_map **map;
    GHashTable *sets; /* the URI of each context set, by the file's prefix for it */
} properties_parser;

/* Gives a standard context set its standard prefix, whatever prefix the file has chosen for it. */
static const char *index_name(const properties_parser *self, const char *written)
{
    const char *dot = strchr(written, '.');
    const char *uri =
        dot ? g_hash_table_lookup(self->sets, arena_strndup(self->arena, written, dot - written))
            : NULL;
    const char *standard = uri ? cql_prefix_for_uri(uri) : NULL;
    return standard ? arena_printf(self->arena, "%s%s", standard, dot) : written;
}

/* If the file maps both dc.creator and its alias dc.author, dc.creator must win. So aliases are
 * added in a later pass. */
static bool add_index(const properties_parser *self, const char *written, const char *value,
                      bool is_alias_pass, GError **error)
{
    const char *name = index_name(self, written);
    const cql_index *known = cql_index_find(name, true);
    bool is_alias = known && g_ascii_strcasecmp(known->name, name) != 0;
    if (is_alias != is_alias_pass || strchr(name, '*') ||
        cql_index_map_find(*self->map, known ? known->name : name))
        return true;
    /* YAZ's own file has 1=? for an index that there is no attribute for. */
    const char *attributes = text_skip_prefix(value, "bib-1 ");
    return cql_index_map_set_attributes(self->map, self->arena, name,
                                        strchr(value, '?') || !*value ? "none" : attributes, error);
}

bool cql_properties_read(const cql_index_map **map, arena *arena, const char *text, GError **error)
{
    enum { SETS, INDEXES, ALIASES };
    g_autoptr(GHashTable) sets = g_hash_table_new(g_str_hash, g_str_equal);
    properties_parser self = {arena, map, sets};
    g_auto(GStrv) lines = g_strsplit(text + utf8_mark_length(text, strlen(text)), "\n", -1);
    for (int pass = SETS; pass <= ALIASES; pass++) {
        for (size_t i = 0; lines[i]; i++) {
            char *line = g_strstrip(arena_strndup(arena, lines[i], strcspn(lines[i], "#")));
            size_t length = strcspn(line, "=: \t");
            const char *key = arena_take(arena, g_ascii_strdown(line, (gssize)length));
            const char *value = line + length + strspn(line + length, "=: \t");
            const char *index = text_after(key, *key == 'q' ? "qualifier." : "index.");
            if (pass == SETS && text_after(key, "set."))
                g_hash_table_insert(sets, (char *)text_after(key, "set."), (char *)value);
            if (pass > SETS && index && !add_index(&self, index, value, pass == ALIASES, error)) {
                g_prefix_error(error, "%zu: ", i + 1);
                return false;
            }
        }
    }
    return *map || error_fail(error, "1: there is no line such as index.dc.title = 1=4");
}
