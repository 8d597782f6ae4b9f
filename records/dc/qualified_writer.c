#include "records/dc/qualified_writer.h"

#include "base/text/text.h"
#include "records/dc/crosswalk.h"
#include "records/dc/dcxml.h"
#include "records/dc/qualified_terms.h"
#include "records/marc/marcxml.h"

#include <string.h>

#define OWN_NAMESPACE "urn:srugate:1"

static const char *name_of(const dc_record *dc, dc_element element, const dc_value *value)
{
    return value->term ? arena_printf(dc->arena, "dcterms:%s", value->term->name)
                       : dc_prefixed_name(element);
}

static void write_qualified_xml(const dc_record *dc, xml_writer *xml)
{
    xml_open(xml, "metadata");
    xml_attribute(xml, "xmlns:dc", DC_ELEMENTS_NAMESPACE);
    xml_attribute(xml, "xmlns:dcterms", DC_TERMS_NAMESPACE);
    xml_attribute(xml, "xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
    xml_attribute(xml, "xmlns:srugate", OWN_NAMESPACE);
    FOR_EACH_VALUE (element, value, dc) {
        xml_open(xml, name_of(dc, element, value));
        xml_attribute(xml, "xml:lang", value->language);
        if (value->scheme)
            xml_attribute(xml, "xsi:type",
                          arena_printf(dc->arena, "%s:%s",
                                       dc_is_suggested(value) ? "srugate" : "dcterms",
                                       value->scheme));
        xml_text(xml, value->text);
        xml_close(xml);
    }
    xml_close(xml);
}

/* RDF gives a scheme that is a syntax, such as W3CDTF, as the value's datatype. It gives a
 * vocabulary, such as LCSH, as something that the value is a member of. */
static void write_rdf_value(const dc_record *dc, const dc_value *value, xml_writer *xml)
{
    const char *scheme = value->scheme ? arena_printf(dc->arena, "%s%s",
                                                      dc_is_suggested(value) ? OWN_NAMESPACE "#"
                                                                             : DC_TERMS_NAMESPACE,
                                                      value->scheme)
                                       : NULL;
    if (!scheme || text_is_one_of(value->scheme, "W3CDTF RFC5646 URI ISO3166 Point Box Period")) {
        xml_attribute(xml, scheme ? "rdf:datatype" : "xml:lang", scheme ? scheme : value->language);
        xml_text(xml, value->text);
        return;
    }
    xml_open(xml, "rdf:Description");
    xml_open(xml, "dcam:memberOf");
    xml_attribute(xml, "rdf:resource", scheme);
    xml_close(xml);
    xml_open(xml, "rdf:value");
    xml_attribute(xml, "xml:lang", value->language);
    xml_text(xml, value->text);
    xml_close(xml);
    xml_close(xml);
}

static void write_rdf(const dc_record *dc, xml_writer *xml)
{
    const dc_value *address = dc->values[DC_IDENTIFIER];
    while (address && (address->term || !text_is_web_address(address->text) ||
                       dc_is_suggested(address) || !xml_is_uri(address->text)))
        address = address->next;
    xml_open(xml, "rdf:Description");
    xml_attribute(xml, "rdf:about", address ? address->text : NULL);
    FOR_EACH_VALUE (element, value, dc) {
        xml_open(xml, name_of(dc, element, value));
        write_rdf_value(dc, value, xml);
        xml_close(xml);
    }
    xml_close(xml);
}

static void write_attribute(GString *out, const char *name, const char *prefix, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(out, " %s=\"%s", name, prefix);
    xml_escape(out, value);
    g_string_append_c(out, '"');
}

static void write_meta_tags(const dc_record *dc, bool is_xhtml, bool is_simple, GString *out)
{
    const char *end = is_xhtml ? " />\n" : ">\n";
    g_string_append_printf(out, "<link rel=\"schema.DC\" href=\"" DC_ELEMENTS_NAMESPACE "\"%s",
                           end);
    if (!is_simple)
        g_string_append_printf(
            out, "<link rel=\"schema.DCTERMS\" href=\"" DC_TERMS_NAMESPACE "\"%s", end);
    FOR_EACH_VALUE (element, value, dc) {
        write_attribute(g_string_append(out, "<meta"), "name", value->term ? "DCTERMS." : "DC.",
                        value->term ? value->term->name : dc_name(element));
        write_attribute(out, "scheme", dc_is_suggested(value) ? "" : "DCTERMS.", value->scheme);
        write_attribute(out, is_xhtml ? "xml:lang" : "lang", "", value->language);
        write_attribute(out, "content", "", value->text);
        g_string_append(out, end);
    }
}

json_t *description_to_json(const dc_record *description)
{
    json_t *all = json_object();
    FOR_EACH_VALUE (element, value, description) {
        if (!json_object_get(all, dc_name(element)))
            json_object_set_new(all, dc_name(element), json_array());
        json_array_append_new(json_object_get(all, dc_name(element)),
                              json_pack("{s:s, s:s*, s:s*, s:s*}", "value", value->text,
                                        "qualifier", value->term ? value->term->name : NULL,
                                        "scheme", value->scheme, "language", value->language));
    }
    return all;
}

static const char *text_at(arena *arena, const json_t *object, const char *key)
{
    return text_repair(arena, json_string_value(json_object_get(object, key)), NULL);
}

dc_record *description_from_json(arena *arena, const json_t *json)
{
    dc_record *dc = dc_new(arena);
    for (dc_element element = 0; element < DC_COUNT; element++) {
        size_t i;
        const json_t *each;
        json_array_foreach (json_object_get(json, dc_name(element)), i, each) {
            const char *qualifier = text_at(arena, each, "qualifier");
            dc_value value = {.text = text_at(arena, each, "value"),
                              .language = text_at(arena, each, "language"),
                              .scheme = dc_scheme_find(element, text_at(arena, each, "scheme"))};
            if (!qualifier || dc_term_find(qualifier, &value.term) == element)
                dc_add_value(dc, element, value);
        }
    }
    return dc;
}

static const dc_record *simplified(const dc_record *dc)
{
    dc_record *simple = dc_new(dc->arena);
    FOR_EACH_VALUE (element, value, dc)
        dc_add_value(simple, element,
                     (dc_value){.text = dc_is_suggested(value) ? NULL : value->text,
                                .language = value->language});
    return simple;
}

static void open_collection(const char *form, size_t count, xml_writer *xml)
{
    g_string_append(xml->out, XML_DECLARATION);
    if (text_is_one_of(form, "rdf")) {
        xml_open(xml, "rdf:RDF");
        xml_attribute(xml, "xmlns:rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#");
        xml_attribute(xml, "xmlns:dc", DC_ELEMENTS_NAMESPACE);
        xml_attribute(xml, "xmlns:dcterms", DC_TERMS_NAMESPACE);
        xml_attribute(xml, "xmlns:dcam", "http://purl.org/dc/dcam/");
    } else if (count > 1) {
        xml_open(xml, "collection");
        xml_attribute(xml, "xmlns", text_is_one_of(form, "marcxml") ? MARCXML_NAMESPACE : NULL);
    }
}

static void write_xml_document(dc_record *const *descriptions, size_t count, const char *form,
                               bool is_simple, GString *out)
{
    g_auto(xml_writer) xml = xml_writer_on(out);
    xml.indent = true;
    open_collection(form, count, &xml);
    for (size_t i = 0; i < count; i++) {
        const dc_record *dc = is_simple ? simplified(descriptions[i]) : descriptions[i];
        if (text_is_one_of(form, "rdf"))
            write_rdf(dc, &xml);
        else if (text_is_one_of(form, "marcxml"))
            marcxml_write(crosswalk_to_marc(dc_without_guesses(dc, true)), NULL, &xml);
        else if (is_simple)
            dcxml_write(dc, NULL, &xml);
        else
            write_qualified_xml(dc, &xml);
    }
    if (xml.open->len > 0)
        xml_close(&xml);
    g_string_append_c(out, '\n');
}

void descriptions_write(dc_record *const *descriptions, size_t count, const char *form,
                        bool is_simple, GString *out)
{
    if (text_is_one_of(form, "dc rdf marcxml")) {
        write_xml_document(descriptions, count, form, is_simple, out);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const dc_record *dc = is_simple ? simplified(descriptions[i]) : descriptions[i];
        if (text_is_one_of(form, "json")) {
            json_auto_t *json = description_to_json(dc);
            g_string_append_printf(out, "%s\n", arena_take(dc->arena, json_dumps(json, 0)));
        } else {
            g_string_append(out, i > 0 ? "\n" : "");
            write_meta_tags(dc, text_is_one_of(form, "xhtml"), is_simple, out);
        }
    }
}
