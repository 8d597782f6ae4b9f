#include "records/marc/own_script.h"

#include "base/text/text.h"

static bool is_alternative(const marc_field *field)
{
    return g_str_equal(field->tag, "880");
}

const char *marc_script_link(const marc_record *marc, const marc_field *field)
{
    const char *link = marc_subfield_text(field, '6');
    if (link && is_alternative(field))
        return arena_printf(marc->arena, "%.6s", link);
    link = link ? text_after(link, "880-") : NULL;
    return link ? arena_printf(marc->arena, "%s-%.2s", field->tag, link) : "";
}

static marc_field **add_copy(arena *arena, marc_field **end, const marc_field *field,
                             const marc_field *with_text)
{
    *end = arena_memdup(arena, field, sizeof *field);
    (*end)->subfields = with_text->subfields;
    (*end)->original = NULL;
    (*end)->next = NULL;
    return &(*end)->next;
}

const marc_record *marc_in_own_script(const marc_record *marc)
{
    g_autoptr(GHashTable) by_link = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (const marc_field *field = marc->fields; field; field = field->next)
        if (is_alternative(field) && *marc_script_link(marc, field))
            g_hash_table_insert(by_link, (char *)marc_script_link(marc, field), (void *)field);
    marc_record *copy = arena_memdup(marc->arena, marc, sizeof *marc);
    marc_field **end = &copy->fields;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (is_alternative(field))
            continue;
        marc_field *in_script = g_hash_table_lookup(by_link, marc_script_link(marc, field));
        g_hash_table_add(used, in_script);
        end = add_copy(marc->arena, end, field, in_script ? in_script : field);
    }
    for (const marc_field *field = marc->fields; field; field = field->next)
        if (is_alternative(field) && !g_hash_table_contains(used, field))
            end = add_copy(marc->arena, end, field, field);
    return copy;
}
