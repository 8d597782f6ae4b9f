#include "records/formats/other_schemas.h"

#include "base/error.h"
#include "base/text/text.h"

#include <string.h>

static const struct {
    const char *tags;
    const char *codes; /* in the order in which they are joined */
    const char *joint;
    dc_element element;
} pica_to_dc[] = {
    {"003@", "0", "", DC_IDENTIFIER},       {"004A 005A 004V", "0", "", DC_IDENTIFIER},
    {"004A", "A", "", DC_IDENTIFIER},       {"017C 009Q", "u", "", DC_IDENTIFIER},
    {"010@", "a", "", DC_LANGUAGE},         {"011@", "a", "", DC_DATE},
    {"021A", "ad", " : ", DC_TITLE},        {"028A 028B", "aAdD", ", ", DC_CREATOR},
    {"029A 029F", "aAb", ". ", DC_CREATOR}, {"028C", "aAdD", ", ", DC_CONTRIBUTOR},
    {"033A", "n", " ; ", DC_PUBLISHER},     {"034D", "a", "", DC_FORMAT},
    {"036E", "al", " ; ", DC_RELATION},     {"032@ 037A", "a", "", DC_DESCRIPTION},
    {"044K 044A", "a", " -- ", DC_SUBJECT},
};

static const struct {
    const char *name;
    dc_element element;
} isad_to_dc[] = {
    {"reference", DC_IDENTIFIER},     {"title", DC_TITLE},           {"date", DC_DATE},
    {"creator", DC_CREATOR},          {"descriptionlevel", DC_TYPE}, {"extent", DC_FORMAT},
    {"scopecontent", DC_DESCRIPTION},
};

static void add(dc_record *dc, dc_element element, const char *text)
{
    dc_add(dc, element, text_tidy(dc->arena, text, &dc->repairs), NULL);
}

static dc_record *unless_empty(dc_record *dc, GError **error)
{
    if (dc->values[DC_TITLE] || dc->values[DC_IDENTIFIER])
        return dc;
    error_set(error, "it has neither a title nor an identifier");
    return NULL;
}

static void add_pica_field(dc_record *dc, const xmlNode *field, size_t rule)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *code = pica_to_dc[rule].codes; *code; code++)
        for (const xmlNode *part = xml_child(field, "subfield"); part; part = part->next)
            if (g_strcmp0(xml_property(dc->arena, part, "code"), (char[]){*code, '\0'}) == 0)
                g_string_append_printf(text, "%s%s", text->len ? pica_to_dc[rule].joint : "",
                                       xml_content(dc->arena, part));
    /* It marks the first word to file by. */
    if (pica_to_dc[rule].element == DC_TITLE)
        g_string_replace(text, "@", "", 1);
    add(dc, pica_to_dc[rule].element, text->str);
}

dc_record *pica_read(arena *arena, const xmlNode *element, GError **error)
{
    dc_record *dc = dc_new(arena);
    for (const xmlNode *field = xml_child(element, "datafield"); field; field = field->next) {
        const char *tag = xml_property(arena, field, "tag");
        for (size_t rule = 0; tag && rule < G_N_ELEMENTS(pica_to_dc); rule++)
            if (text_is_one_of(tag, pica_to_dc[rule].tags))
                add_pica_field(dc, field, rule);
    }
    return unless_empty(dc, error);
}

dc_record *isad_read(arena *arena, const xmlNode *element, GError **error)
{
    dc_record *dc = dc_new(arena);
    for (const xmlNode *area = element->children; area; area = area->next)
        for (size_t rule = 0; area->type == XML_ELEMENT_NODE && rule < G_N_ELEMENTS(isad_to_dc);
             rule++)
            for (const xmlNode *part = area->children; part; part = part->next)
                if (xml_is_named(part, isad_to_dc[rule].name))
                    add(dc, isad_to_dc[rule].element, xml_content(arena, part));
    return unless_empty(dc, error);
}
