#include "records/formats/pica.h"

#include "base/text/text.h"

typedef struct {
    const char *tags;
    const char *codes; /* The subfields are joined in this order. */
    const char *separator;
    dc_element element;
} pica_to_dc_rule;

static const pica_to_dc_rule pica_to_dc[] = {
    {"003@", "0", "", DC_IDENTIFIER},       {"004A 005A 004V", "0", "", DC_IDENTIFIER},
    {"004A", "A", "", DC_IDENTIFIER},       {"017C 009Q", "u", "", DC_IDENTIFIER},
    {"010@", "a", "", DC_LANGUAGE},         {"011@", "a", "", DC_DATE},
    {"021A", "ad", " : ", DC_TITLE},        {"028A 028B", "aAdD", ", ", DC_CREATOR},
    {"029A 029F", "aAb", ". ", DC_CREATOR}, {"028C", "aAdD", ", ", DC_CONTRIBUTOR},
    {"033A", "n", " ; ", DC_PUBLISHER},     {"034D", "a", "", DC_FORMAT},
    {"036E", "al", " ; ", DC_RELATION},     {"032@ 037A", "a", "", DC_DESCRIPTION},
    {"044K 044A", "a", " -- ", DC_SUBJECT},
};

static void add_field(dc_record *dc, const xmlNode *field, const pica_to_dc_rule *rule)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *code = rule->codes; *code; code++)
        for (const xmlNode *part = xml_child(field, "subfield"); part; part = part->next)
            if (g_strcmp0(xml_property(dc->arena, part, "code"), (char[]){*code, '\0'}) == 0)
                g_string_append_printf(text, "%s%s", text->len ? rule->separator : "",
                                       xml_content(dc->arena, part));
    /* An @ marks the first word to file by, as in "Die @Blechtrommel". */
    if (rule->element == DC_TITLE)
        g_string_replace(text, "@", "", 1);
    dc_add(dc, rule->element, text_tidy(dc->arena, text->str, &dc->repairs), NULL);
}

dc_record *pica_read(arena *arena, const xmlNode *element)
{
    dc_record *dc = dc_new(arena);
    for (const xmlNode *field = xml_child(element, "datafield"); field; field = field->next) {
        const char *tag = xml_property(arena, field, "tag");
        for (size_t i = 0; tag && i < G_N_ELEMENTS(pica_to_dc); i++)
            if (text_is_one_of(tag, pica_to_dc[i].tags))
                add_field(dc, field, &pica_to_dc[i]);
    }
    return dc;
}
