#include "records/formats/isad.h"

#include "base/text/text.h"

static const struct {
    const char *name;
    dc_element element;
} isad_to_dc[] = {
    {"reference", DC_IDENTIFIER},     {"title", DC_TITLE},           {"date", DC_DATE},
    {"creator", DC_CREATOR},          {"descriptionlevel", DC_TYPE}, {"extent", DC_FORMAT},
    {"scopecontent", DC_DESCRIPTION},
};

/* ISAD(G) groups its elements in areas, such as the identity statement and the context. */
static void read_area(dc_record *dc, const xmlNode *area)
{
    for (size_t i = 0; i < G_N_ELEMENTS(isad_to_dc); i++)
        for (const xmlNode *part = area->children; part; part = part->next)
            if (xml_is_named(part, isad_to_dc[i].name))
                dc_add(dc, isad_to_dc[i].element,
                       text_tidy(dc->arena, xml_content(dc->arena, part), &dc->repairs), NULL);
}

dc_record *isad_read(arena *arena, const xmlNode *element)
{
    dc_record *dc = dc_new(arena);
    for (const xmlNode *area = element->children; area; area = area->next)
        if (area->type == XML_ELEMENT_NODE)
            read_area(dc, area);
    return dc;
}
