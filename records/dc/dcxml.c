#include "records/dc/dcxml.h"

#include "base/error.h"
#include "base/text/date.h"
#include "base/text/identifier.h"
#include "base/text/regex.h"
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

/* Some systems make up names from an element and a qualifier, as SLiMS does identifier_isbn.
 * Returns the qualifier, or NULL. */
static const char *qualifier_of(const xmlNode *child)
{
    const char *divider = strpbrk((const char *)child->name, "_.");
    return divider ? divider + 1 : NULL;
}

static dc_element classify_made_up(const xmlNode *child, const char *qualifier, bool *lesser)
{
    const char *name = (const char *)child->name;
    g_autofree char *first = g_strndup(name, qualifier - 1 - name);
    const dc_term *refinement;
    dc_element element = dc_term_find(first, &refinement);
    *lesser =
        dc_term_find(qualifier, &refinement) != element || !refinement || refinement->is_lesser;
    return element;
}

dc_element dcxml_classify(const xmlNode *child, bool *lesser)
{
    bool is_part = dcxml_is_part(child);
    if (is_part && qualifier_of(child))
        return classify_made_up(child, qualifier_of(child), lesser);
    const dc_term *refinement = NULL;
    dc_element element = is_part ? dc_term_find((const char *)child->name, &refinement) : DC_COUNT;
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
    static GRegex *shape;
    regex_once(&shape, "^[a-z]{1,8}(-[a-z0-9]{1,8})*\\z", G_REGEX_CASELESS | G_REGEX_RAW);
    return g_regex_match(shape, tag, 0, NULL) ? tag : NULL;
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

/* A number in identifier_isbn is an ISBN even if its check digit is wrong. SLiMS puts ISSNs there
 * too, so a number whose kind is plain stays as it is. */
static const char *label_number(arena *arena, const xmlNode *child, const char *text)
{
    const char *kind = qualifier_of(child);
    bool needs_label = kind && text_is_one_of(kind, "isbn issn") && g_ascii_isdigit(*text) &&
                       identifier_recognise(arena, text).kind == IDENTIFIER_OTHER;
    return needs_label
               ? arena_printf(arena, "%s %s", text_is_one_of(kind, "isbn") ? "ISBN" : "ISSN", text)
               : text;
}

/* `element` is DC_COUNT for one from another vocabulary. */
static void read_value(dc_record *dc, dc_element element, const xmlNode *child)
{
    char *text = g_strstrip(xml_content(dc->arena, element_with_text(child)));
    const char *resource = *text ? NULL : xml_property(dc->arena, child, "resource");
    if (element <= DC_SUBJECT || element == DC_CONTRIBUTOR)
        drop_marks(dc, element, text);
    const char *value = text_repair(dc->arena, resource ? resource : text, &dc->repairs);
    if (element == DC_IDENTIFIER)
        value = label_number(dc->arena, child, value);
    else if (element == DC_COUNT)
        element = text_is_web_address(value) && !strchr(value, ' ') ? DC_RELATION : DC_DESCRIPTION;
    const char *language = read_language(dc->arena, child);
    dc_add(dc, element, value, language);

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
            read_value(dc, kind, child);
    }
}

static bool has_time_of_day(const char *date)
{
    enum { DAY = sizeof "YYYY-MM-DD" - 1 };
    return strlen(date) > DAY && date[DAY] == 'T' && g_ascii_isdigit(date[DAY + 1]);
}

/* DSpace begins with the time at which the item was deposited. The date of publication follows, and
 * has no time of day. Neither has the end of an embargo, but that comes after the deposit. */
static void put_publication_date_first(dc_record *dc)
{
    dc_value *first = dc->values[DC_DATE];
    date_span deposit;
    if (!first || !has_time_of_day(first->text) || !date_find(first->text, &deposit))
        return;
    dc_value *best = NULL;
    bool is_earlier = false;
    for (dc_value *each = first->next; each && !is_earlier; each = each->next) {
        date_span span;
        if (has_time_of_day(each->text) || !date_find(each->text, &span))
            continue;
        best = each;
        is_earlier = span.first <= deposit.first;
    }
    if (!best)
        return;
    dc_value deposited = *first;
    *first = (dc_value){best->text, best->language, .next = first->next};
    *best = (dc_value){deposited.text, deposited.language, .next = best->next};
}

dc_record *dcxml_read(arena *arena, const xmlNode *element)
{
    dc_record *dc = dc_new(arena);
    read_values(dc, element, false);
    put_publication_date_first(dc);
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
