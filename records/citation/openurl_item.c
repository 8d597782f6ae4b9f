#include "records/citation/openurl_item.h"

#include "base/text/text.h"

#include <string.h>

const char *item_values(const openurl_item *self, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    const char *found = NULL;
    for (char **name = names; *name && !found; name++) {
        found = self->reference ? g_hash_table_lookup(self->reference, *name) : NULL;
        if (found || text_is_one_of(*name, self->used_keys))
            continue;
        found = self->look_up(self->context, arena_printf(self->arena, "rft.%s", *name));
        found = found ? found : self->look_up(self->context, *name);
    }
    return found;
}

const char *item_value(const openurl_item *self, const char *keys)
{
    const char *all = item_values(self, keys);
    const char *first = all ? arena_strndup(self->arena, all, strcspn(all, "\n")) : NULL;
    return first && !text_is_one_of(first, "n/a null undefined") ? first : NULL;
}

void item_set(openurl_item *self, citation_part part, const char *text)
{
    if (!self->cited.parts[part] && text && *text)
        self->cited.parts[part] = text;
}

const char *item_ascii_digits(const openurl_item *self, const char *text)
{
    if (!text || g_str_is_ascii(text))
        return text;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    for (const char *c = plain; *c; c = g_utf8_next_char(c))
        g_string_append_unichar(out,
                                g_unichar_type(g_utf8_get_char(c)) == G_UNICODE_DASH_PUNCTUATION
                                    ? '-'
                                    : g_utf8_get_char(c));
    return arena_strdup(self->arena, out->str);
}
