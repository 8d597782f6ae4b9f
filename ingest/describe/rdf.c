/* Reads Dublin Core from RDF/XML, from XMP, or from plain XML. Such a file may describe several
 * things, such as an article and its journal, of which one is chosen. */
#include "base/text/text.h"
#include "ingest/describe/extractor_private.h"
#include "records/dc/dcxml.h"

#include <string.h>

typedef struct {
    dc_record *dc;
    GPtrArray *descriptions; /* the elements that have Dublin Core */
    GHashTable *nodes;       /* each element that has an rdf:about or rdf:nodeID, by that value */
} rdf_graph;

static const char *name_of(const rdf_graph *self, const xmlNode *node, const char *attribute)
{
    const char *name = xml_property(self->dc->arena, node, attribute);
    return name ? name : xml_property(self->dc->arena, node, "nodeID");
}

static bool is_dc_attribute(const xmlAttr *attribute)
{
    return attribute->ns && text_after((const char *)attribute->ns->href, "http://purl.org/dc/");
}

static bool is_property(const xmlNode *node)
{
    return dcxml_is_part(node) &&
           dc_term_find((const char *)node->name, &(const dc_term *){0}) != DC_COUNT;
}

static void find_descriptions(rdf_graph *self, xmlNode *node)
{
    const char *name = name_of(self, node, "about");
    if (name && xmlFirstElementChild(node))
        g_hash_table_insert(self->nodes, (char *)name, node);
    bool has_dc = false;
    for (const xmlAttr *each = node->properties; each; each = each->next)
        has_dc |= is_dc_attribute(each);
    for (xmlNode *child = xmlFirstElementChild(node); child; child = xmlNextElementSibling(child))
        has_dc |= is_property(child);
    if (has_dc)
        g_ptr_array_add(self->descriptions, node);
    for (xmlNode *child = xmlFirstElementChild(node); child && !has_dc;
         child = xmlNextElementSibling(child))
        find_descriptions(self, child);
}

static const char *language_of(const rdf_graph *self, const xmlNode *node)
{
    const char *tag = NULL;
    for (; !tag && node && node->type == XML_ELEMENT_NODE; node = node->parent)
        tag = xml_property(self->dc->arena, node, "lang");
    return tag && !text_is_one_of(tag, "x-default") ? tag : NULL;
}

/* Returns "Family, Given" for a person who has no label. The element's whole text will not do,
 * since it may hold an e-mail address that is not to be published. */
static const char *name_of_agent(arena *arena, const xmlNode *agent)
{
    static const char *const parts[] = {"familyName", "family_name", "surname",  "lastName",
                                        "givenName",  "givenname",   "firstName"};
    const char *name = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *part = xml_child_text(arena, agent, parts[i]);
        name = name && part ? arena_printf(arena, "%s, %s", name, part) : part ? part : name;
    }
    return name;
}

static bool repeats_previous_name(xmlNode *property)
{
    const xmlNode *previous = xmlPreviousElementSibling(property);
    return previous && xmlStrEqual(previous->name, property->name) &&
           g_str_equal(xml_namespace(previous), xml_namespace(property));
}

/* `property` is such as <dc:creator>, or an <rdf:li> in its list. It holds a text, a list, or a
 * node with a label; or it refers to such a node. */
static void add_value(const rdf_graph *self, const char *term, xmlNode *property)
{
    static const char *const labels[] = {"value", "name", "label", "prefLabel", "title"};
    arena *arena = self->dc->arena;
    const char *reference = name_of(self, property, "resource");
    xmlNode *inner =
        xml_property(arena, property, "parseType") ? property : xmlFirstElementChild(property);
    inner = reference ? g_hash_table_lookup(self->nodes, reference) : inner;
    if (inner && text_is_one_of((const char *)inner->name, "Seq Bag Alt")) {
        for (xmlNode *item = xmlFirstElementChild(inner); item && !reference;
             item = xmlNextElementSibling(item))
            add_value(self, term, item);
        return;
    }
    const xmlNode *label = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(labels) && !label; i++)
        label = xml_child(inner, labels[i]);
    const xmlNode *vocabulary = xml_child(inner, "memberOf");
    const char *scheme = vocabulary ? xml_property(arena, vocabulary, "resource")
                         : inner    ? (const char *)inner->name
                                    : xml_property(arena, property, "type");
    description_add_listed(self->dc, term,
                           !label && inner && text_is_one_of(term, "creator contributor publisher")
                               ? name_of_agent(arena, inner)
                           : !label && reference ? xml_property(arena, property, "resource")
                                                 : xml_content(arena, label ? label : property),
                           language_of(self, label ? label : property),
                           scheme ? scheme : xml_property(arena, property, "datatype"),
                           repeats_previous_name(property));
}

static void add_description(const rdf_graph *self, xmlNode *description)
{
    arena *arena = self->dc->arena;
    for (const xmlAttr *each = description->properties; each; each = each->next) {
        const char *text = xml_property(arena, description, (const char *)each->name);
        if (is_dc_attribute(each))
            description_add(self->dc, (const char *)each->name, text,
                            language_of(self, description), NULL);
    }
    for (xmlNode *child = xmlFirstElementChild(description); child;
         child = xmlNextElementSibling(child))
        if (is_property(child))
            add_value(self, (const char *)child->name, child);
}

/* PRISM and other vocabularies give the DOI a property of its own, as an attribute or an element.
 */
static void add_dois(const rdf_graph *self, xmlNode *description)
{
    description_add_doi(self->dc, xml_property(self->dc->arena, description, "doi"), NULL);
    description_add_doi(self->dc, xml_child_text(self->dc->arena, description, "doi"), NULL);
}

/* Returns the description that is about the document, or else the only one, or else the only one
 * that has a creator; or NULL. */
static xmlNode *choose_description(const rdf_graph *self, const char *about)
{
    xmlNode *authored = NULL;
    size_t count = 0;
    for (guint i = 0; i < self->descriptions->len; i++) {
        xmlNode *each = self->descriptions->pdata[i];
        const char *name = xml_property(self->dc->arena, each, "about");
        if (name && (!*name || text_is_one_of(name, about)))
            return each;
        authored = xml_child(each, "creator") && count++ == 0 ? each : authored;
    }
    return self->descriptions->len == 1 ? self->descriptions->pdata[0]
           : count == 1                 ? authored
                                        : NULL;
}

bool rdf_add(dc_record *dc, xmlNode *top, const char *about, GError **error)
{
    g_autoptr(GPtrArray) descriptions = g_ptr_array_new();
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    rdf_graph self = {dc, descriptions, nodes};
    if (xml_child(top, "channel"))
        return document_fail(error, DOCUMENT_OF_SEVERAL_WORKS,
                             "it is a feed, and describes no one document");
    find_descriptions(&self, top);
    xmlNode *chosen = choose_description(&self, about);
    if (!chosen)
        return descriptions->len > 0
                   ? document_fail(error, DOCUMENT_OF_SEVERAL_WORKS,
                                   "it describes several things; \"srugate load\" reads them all")
                   : document_fail(error, DOCUMENT_OF_OTHER_KIND, "it is XML without Dublin Core");
    /* XMP spreads one description over several elements, with one for each vocabulary. */
    const char *name = name_of(&self, chosen, "about");
    for (xmlNode *each = xmlFirstElementChild(chosen->parent); each;
         each = xmlNextElementSibling(each)) {
        if (each == chosen || (name && g_strcmp0(name, name_of(&self, each, "about")) == 0)) {
            add_description(&self, each);
            add_dois(&self, each);
        }
    }
    return true;
}

bool rdf_extract(extracted_document *document, GError **error)
{
    g_autoptr(xmlDoc) tree = extractor_parse_xml(g_bytes_get_data(document->bytes, NULL),
                                                 g_bytes_get_size(document->bytes), error);
    xmlNode *top = xmlDocGetRootElement(tree);
    return top && rdf_add(document->dc, top, document->about, error);
}
