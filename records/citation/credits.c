#include "records/citation/credits.h"

#include "base/for_each.h"
#include "base/text/text.h"
#include "records/marc/marc_text.h"
#include "records/marc/own_script.h"

#include <string.h>

typedef struct {
    const marc_record *marc;
    bool names_persons;
    credit_list list;
    GHashTable *positions; /* For each name, it has its index in the list plus 1. */
} credit_reader;

static unsigned roles_of(const credit_reader *self, const marc_field *field,
                         const marc_field *in_script)
{
    unsigned roles = name_roles_of(field);
    roles = roles ? roles : name_roles_of(in_script);
    bool is_main = marc_is(field, "1XX");
    if (is_main && roles & ROLE_LESSER && !(roles & (ROLE_EDITOR | ROLE_TRANSLATOR)))
        return ROLE_AUTHOR;
    /* With a title, it is the author of another work, which may be a part of this one. */
    if (!is_main && marc_subfield_text(field, 't'))
        return roles == ROLE_NOT_CREATOR ? ROLE_NOT_CREATOR : ROLE_LESSER;
    /* In a record that names persons, a 710 without a role is the publisher or a sponsor. */
    return roles ? roles : marc_is(field, "710") && self->names_persons ? ROLE_LESSER : ROLE_AUTHOR;
}

static void add_name(credit_reader *self, const marc_field *field, const marc_field *in_script)
{
    const marc_record *marc = self->marc;
    bool is_body = field->role[1] == '1';
    bool is_forename = field->role[1] == '0' && field->indicators[0] == '0';
    const char *codes = !is_body                         ? "ab"
                        : field->role[2] == '1'          ? "acdenq"
                        : marc_subfield_text(field, 't') ? "ab"
                                                         : "abcdn";
    const char *romanised = marc_text(marc, field, codes);
    const char *name = marc_text(marc, in_script, codes);
    name = name ? name : romanised;
    if (!name)
        return;
    credit_list *list = &self->list;
    if (!g_hash_table_contains(self->positions, name)) {
        list->items = arena_grow(marc->arena, list->items, list->count, sizeof(credit));
        list->items[list->count++] = (credit){name, romanised ? romanised : name,
                                              is_body || (is_forename && !strchr(name, ',')), 0};
        g_hash_table_insert(self->positions, (char *)name, GSIZE_TO_POINTER(list->count));
    }
    list->items[GPOINTER_TO_SIZE(g_hash_table_lookup(self->positions, name)) - 1].roles |=
        roles_of(self, field, in_script);
}

/* `in_script` is the first field of the copy that marc_in_own_script() has made. */
static void add_names(credit_reader *self, const marc_field *in_script, const char *tags)
{
    size_t before = self->list.count;
    for (const marc_field *field = self->marc->fields; field; field = field->next) {
        if (g_str_equal(field->tag, "880"))
            continue;
        if (text_is_one_of(field->tag, tags))
            add_name(self, field, in_script);
        in_script = in_script->next;
    }
    /* An 880 without a link mostly repeats a name that is there. */
    bool has_romanised = self->list.count > before;
    for (; in_script && !has_romanised; in_script = in_script->next)
        if (text_is_one_of(in_script->role, tags))
            add_name(self, in_script, in_script);
}

static void promote_lesser_roles(credit_list list)
{
    FOR_EACH_IN (const credit, each, list.items, list.count)
        if (each->roles & (ROLE_AUTHOR | ROLE_EDITOR))
            return;
    FOR_EACH_IN (credit, each, list.items, list.count)
        each->roles |= each->roles & ROLE_LESSER ? ROLE_AUTHOR : 0;
}

credit_list credits_of(const marc_record *marc)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    credit_reader self = {marc, marc_find(marc, "100") || marc_find(marc, "700"),
                          .positions = positions};
    const marc_field *in_script = marc_in_own_script(marc)->fields;
    add_names(&self, in_script, "100 110 111");
    add_names(&self, in_script, "700 710 711 720");
    promote_lesser_roles(self.list);
    credit_list cited = {self.list.items, 0};
    FOR_EACH_IN (const credit, each, self.list.items, self.list.count)
        if (each->roles & (ROLE_AUTHOR | ROLE_EDITOR | ROLE_TRANSLATOR))
            cited.items[cited.count++] = *each;
    return cited;
}

const marc_field *credits_first_person(const marc_record *marc)
{
    const credit_reader self = {.marc = marc, .names_persons = true};
    bool has_main_entry = marc_find(marc, "110") || marc_find(marc, "111");
    const unsigned wanted[] = {ROLE_AUTHOR, ROLE_EDITOR,
                               has_main_entry ? 0 : ROLE_TRANSLATOR | ROLE_LESSER};
    const marc_field *main = marc_find(marc, "100");
    if (marc_subfield_text(main, 'a') && !name_is_not_creator(main))
        return main;
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        for (const marc_field *field = marc->fields; field; field = field->next)
            if (marc_is(field, "700") && roles_of(&self, field, field) & wanted[i])
                return field;
    return NULL;
}

static void add_once(dc_record *dc, dc_element element, const dc_value *values, GHashTable *seen)
{
    for (; values; values = values->next)
        if (g_hash_table_add(seen, (char *)values->text))
            dc_add(dc, element, values->text, NULL);
}

const dc_record *credits_in_dc(record *record)
{
    const dc_record *dc = record_dc(record);
    if (record->is_dc)
        return dc;
    dc_record *shown = arena_memdup(record->arena, dc, sizeof *dc);
    dc_take(shown, DC_CREATOR);
    dc_take(shown, DC_CONTRIBUTOR);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    add_once(shown, DC_CREATOR, dc->values[DC_CREATOR], seen);
    add_once(shown, DC_CONTRIBUTOR, dc->values[DC_CONTRIBUTOR], seen);
    return shown;
}
