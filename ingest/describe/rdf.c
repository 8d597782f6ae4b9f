/* Dublin Core in RDF/XML, in XMP, or in plain XML. */
#include "base/error.h"
#include "base/text/text.h"
#include "ingest/describe/reading.h"
#include "records/dc/dcxml.h"

#include <string.h>

typedef struct {
    dc_record *dc;
    GPtrArray *subjects; /* the elements that have Dublin Core */
    GHashTable *nodes;   /* all that have a name, by that */
} graph;

static const char *name_of(const graph *self, const xmlNode *node, const char *attribute)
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

static void survey(graph *self, xmlNode *node)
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
        g_ptr_array_add(self->subjects, node);
    for (xmlNode *child = xmlFirstElementChild(node); child && !has_dc;
         child = xmlNextElementSibling(child))
        survey(self, child);
}

static const char *language_of(const graph *self, const xmlNode *node)
{
    const char *tag = NULL;
    for (; !tag && node && node->type == XML_ELEMENT_NODE; node = node->parent)
        tag = xml_property(self->dc->arena, node, "lang");
    return tag && !text_is_one_of(tag, "x-default") ? tag : NULL;
}

/* Its other properties, such as an address for mail, are not to be published. */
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

/* `holder` is a property, or an item of its list. Its value is a text, or a thing with a label. */
static void add_value(const graph *self, const char *term, xmlNode *holder)
{
    static const char *const labels[] = {"value", "name", "label", "prefLabel", "title"};
    arena *arena = self->dc->arena;
    const char *reference = name_of(self, holder, "resource");
    xmlNode *inner =
        xml_property(arena, holder, "parseType") ? holder : xmlFirstElementChild(holder);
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
                                    : xml_property(arena, holder, "type");
    reading_add(self->dc, term,
                !label && inner && text_is_one_of(term, "creator contributor publisher")
                    ? name_of_agent(arena, inner)
                : !label && reference ? xml_property(arena, holder, "resource")
                                      : xml_content(arena, label ? label : holder),
                language_of(self, label ? label : holder),
                scheme ? scheme : xml_property(arena, holder, "datatype"));
}

static void add_subject(const graph *self, xmlNode *subject)
{
    arena *arena = self->dc->arena;
    for (const xmlAttr *each = subject->properties; each; each = each->next) {
        const char *text = xml_property(arena, subject, (const char *)each->name);
        if (is_dc_attribute(each))
            reading_add(self->dc, (const char *)each->name, text, language_of(self, subject), NULL);
    }
    for (xmlNode *child = xmlFirstElementChild(subject); child;
         child = xmlNextElementSibling(child))
        if (is_property(child))
            add_value(self, (const char *)child->name, child);
}

/* PRISM and others have a property for it. In XMP, that stands in a description of its own. */
static void add_dois(const graph *self, xmlNode *subject)
{
    reading_add_doi(self->dc, xml_property(self->dc->arena, subject, "doi"), NULL);
    reading_add_doi(self->dc, xml_child_text(self->dc->arena, subject, "doi"), NULL);
}

/* The one that is about the document; or else the only one, or the only one with a creator. */
static xmlNode *choose_subject(const graph *self, const char *about)
{
    xmlNode *authored = NULL;
    size_t count = 0;
    for (guint i = 0; i < self->subjects->len; i++) {
        xmlNode *each = self->subjects->pdata[i];
        const char *name = xml_property(self->dc->arena, each, "about");
        if (name && (!*name || text_is_one_of(name, about)))
            return each;
        authored = xml_child(each, "creator") && count++ == 0 ? each : authored;
    }
    return self->subjects->len == 1 ? self->subjects->pdata[0] : count == 1 ? authored : NULL;
}

bool rdf_add(dc_record *dc, xmlNode *top, const char *about, GError **error)
{
    g_autoptr(GPtrArray) subjects = g_ptr_array_new();
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    graph self = {dc, subjects, nodes};
    if (xml_child(top, "channel"))
        return error_fail(error, "it is a feed, and describes no one document");
    survey(&self, top);
    xmlNode *chosen = choose_subject(&self, about);
    if (!chosen)
        return error_fail(error,
                          subjects->len > 0
                              ? "it describes several things; \"srugate load\" reads them all"
                              : "it is XML without Dublin Core");
    const char *name = name_of(&self, chosen, "about");
    for (xmlNode *each = xmlFirstElementChild(chosen->parent); each;
         each = xmlNextElementSibling(each)) {
        if (each == chosen || (name && g_strcmp0(name, name_of(&self, each, "about")) == 0)) {
            add_subject(&self, each);
            add_dois(&self, each);
        }
    }
    return true;
}

bool rdf_read(reading *reading, GError **error)
{
    g_autoptr(xmlDoc) document = reading_parse_xml(g_bytes_get_data(reading->bytes, NULL),
                                                   g_bytes_get_size(reading->bytes), error);
    xmlNode *top = xmlDocGetRootElement(document);
    return top && rdf_add(reading->dc, top, reading->about, error);
}
