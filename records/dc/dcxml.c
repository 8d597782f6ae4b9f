#include "records/dc/dcxml.h"

#include "base/error.h"
#include "base/text/text.h"
#include "records/dc/qualified_terms.h"

#include <string.h>

static bool is_in_dc(const xmlNode *element)
{
    const char *uri = xml_namespace(element);
    return text_after(uri, "http://purl.org/dc/") || text_after(uri, "https://purl.org/dc/");
}

bool dcxml_is_part(const xmlNode *element)
{
    /* Alma puts its wrapper in the namespace of the elements. */
    if (xml_is_named(element, "record") || xml_is_named(element, "dc"))
        return false;
    return is_in_dc(element) || (xml_is_named(element->parent, "dc") && !*xml_namespace(element));
}

dc_element dcxml_classify(const xmlNode *child, bool *lesser)
{
    const dc_term *refinement = NULL;
    dc_element element =
        dcxml_is_part(child) ? dc_term_find((const char *)child->name, &refinement) : DC_COUNT;
    *lesser = element == DC_COUNT || (refinement && refinement->is_lesser);
    return element;
}

/* xml:lang must have the shape of a language tag. DSpace writes en_US. */
static const char *read_language(arena *arena, const xmlNode *child)
{
    char *tag = xml_property(arena, child, "lang");
    if (!tag)
        return NULL;
    g_strdelimit(tag, "_", '-');
    bool is_valid = g_regex_match_simple("^[a-z]{1,8}(-[a-z0-9]{1,8})*\\z", tag,
                                         G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return is_valid ? tag : NULL;
}

/* In RDF, a value may be a nested description that has the text in its rdf:value or its name. */
static const xmlNode *element_with_text(const xmlNode *child)
{
    const xmlNode *described = xmlFirstElementChild((xmlNode *)child);
    const xmlNode *text = xml_child(described, "value");
    text = text ? text : xml_child(described, "name");
    return text ? text : child;
}

/* A catalogue's DC may keep the marks of "<<The>> salt". */
static void drop_marks(dc_record *dc, dc_element element, char *text)
{
    const char *filed = text_skip_non_filing(text);
    if (element == DC_TITLE && !dc->values[DC_TITLE] && filed != text)
        dc->filing_title = text_tidy(dc->arena, filed, NULL);
    size_t length = strlen(text);
    dc->simplified |= text_drop_angle_marks(text) != length;
}

static void read_value(dc_record *dc, dc_element element, const xmlNode *child)
{
    char *text = g_strstrip(xml_content(dc->arena, element_with_text(child)));
    const char *resource = *text ? NULL : xml_property(dc->arena, child, "resource");
    if (element <= DC_SUBJECT || element == DC_CONTRIBUTOR)
        drop_marks(dc, element, text);
    const char *value = resource ? resource : text;
    const char *language = read_language(dc->arena, child);
    dc_add(dc, element, text_repair(dc->arena, value, &dc->repairs), language);

    dc->simplified |= !g_str_equal(xml_namespace(child), DC_ELEMENTS_NAMESPACE) ||
                      !g_str_equal(child->name, dc_name(element)) ||
                      xmlChildElementCount((xmlNode *)child) > 0 ||
                      (child->properties && (!language || child->properties->next));
}

static void read_values(dc_record *dc, const xmlNode *element, bool lesser_ones)
{
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (child->type != XML_ELEMENT_NODE)
            continue;
        bool lesser = false;
        dc_element kind = dcxml_classify(child, &lesser);
        if (lesser == lesser_ones)
            read_value(dc, kind == DC_COUNT ? DC_DESCRIPTION : kind, child);
    }
}

dc_record *dcxml_read(arena *arena, const xmlNode *element)
{
    dc_record *dc = dc_new(arena);
    read_values(dc, element, false);
    read_values(dc, element, true);

    const char *about = xml_property(arena, element, "about");
    if (about && *about) {
        dc_add(dc, DC_IDENTIFIER, text_repair(arena, about, &dc->repairs), NULL);
        dc->simplified = true;
    }
    return dc;
}

void dcxml_write_content(const dc_record *dc, xml_writer *xml)
{
    xml_attribute(xml, "xmlns:dc", DC_ELEMENTS_NAMESPACE);
    for (dc_element element = 0; element < DC_COUNT; element++) {
        for (const dc_value *value = dc->values[element]; value; value = value->next) {
            xml_open(xml, dc_prefixed_name(element));
            xml_attribute(xml, "xml:lang", value->language);
            xml_text(xml, value->text);
            xml_close(xml);
        }
    }
}

void dcxml_write(const dc_record *dc, const char *link, xml_writer *xml)
{
    xml_open(xml, "srw_dc:dc");
    xml_attribute(xml, "xmlns:srw_dc", DCXML_NAMESPACE);
    dcxml_write_content(dc, xml);
    xml_element(xml, dc_prefixed_name(DC_IDENTIFIER), link);
    xml_close(xml);
}
