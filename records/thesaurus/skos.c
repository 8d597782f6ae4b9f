/* In RDF/XML, nodes and properties alternate. A property names its value by an attribute, or has it
 * as a node inside. Several nodes may describe one concept, and each need say only a part. */
#include "records/thesaurus/skos.h"

#include "base/error.h"
#include "base/text/text.h"
#include "base/xml/reader.h"

/* A label of SKOS-XL is a node of its own, which may come later in the file. */
typedef struct {
    heading_number heading;
    heading_text_kind kind;
    const char *name;
} label_reference;

typedef struct {
    thesaurus_builder *builder;
    bool is_listed;
    arena *scratch;        /* It lasts for one child of the top element. */
    arena *arena;          /* It lasts for the file. */
    GArray *references;    /* Its items are label_references. */
    GHashTable *xl_labels; /* It has a heading_text for the name of each. */
    size_t first_label;    /* It tells this file's unnamed nodes from those of others. */
    size_t unnamed;
} skos_reader;

static const struct {
    const char *names;
    heading_text_kind kind;
} text_properties[] = {
    {"prefLabel", TEXT_PREFERRED},
    {"altLabel", TEXT_VARIANT},
    {"hiddenLabel", TEXT_HIDDEN},
    {"scopeNote definition", TEXT_NOTE},
};

/* The longer names are those of ISO 25964. */
static const char *const link_properties[LINK_KINDS] = {
    [LINK_BROADER] = "broader broaderGeneric broaderPartitive broaderInstantial",
    [LINK_NARROWER] = "narrower narrowerGeneric narrowerPartitive narrowerInstantial",
    [LINK_RELATED] = "related"};

#define NOT_CONCEPTS "ConceptScheme Collection OrderedCollection Ontology"

/* ---- Names ---- */

static const char *inherited(const skos_reader *self, const xmlNode *element, const char *name)
{
    const char *value = NULL;
    for (; element && element->type == XML_ELEMENT_NODE && !value; element = element->parent)
        value = xml_property(self->scratch, element, name);
    return value;
}

static const char *resolve(const skos_reader *self, const xmlNode *element, const char *reference)
{
    const char *base = g_uri_peek_scheme(reference) ? NULL : inherited(self, element, "base");
    char *whole = base ? g_uri_resolve_relative(base, reference, G_URI_FLAGS_ENCODED, NULL) : NULL;
    return whole ? arena_take(self->scratch, whole) : reference;
}

/* Gives the name in that attribute or in rdf:nodeID; or NULL. */
static const char *name_in(const skos_reader *self, const xmlNode *element, const char *attribute)
{
    const char *uri = xml_property(self->scratch, element, attribute);
    const char *local = uri ? NULL : xml_property(self->scratch, element, "nodeID");
    return uri     ? resolve(self, element, text_squeeze(self->scratch, uri))
           : local ? arena_printf(self->scratch, "_:%zu:%s", self->first_label, local)
                   : NULL;
}

static const char *name_of_node(skos_reader *self, const xmlNode *node)
{
    const char *name = name_in(self, node, "about");
    const char *id = name ? NULL : xml_property(self->scratch, node, "ID");
    return name ? name
           : id ? resolve(self, node, arena_printf(self->scratch, "#%s", id))
                : arena_printf(self->scratch, "_:%zu %zu", self->first_label, ++self->unnamed);
}

/* ---- Properties ---- */

static const char *read_node(skos_reader *self, xmlNode *node);

/* Reads any node that the property has inside, and gives its value's name; or NULL for a text. */
static const char *read_value(skos_reader *self, xmlNode *property)
{
    const char *form = xml_property(self->scratch, property, "parseType");
    if (form && g_str_equal(form, "Resource"))
        return read_node(self, property);
    const char *name = name_in(self, property, "resource");
    for (xmlNode *each = xmlFirstElementChild(property); each && g_strcmp0(form, "Literal") != 0;
         each = xmlNextElementSibling(each))
        name = read_node(self, each);
    return name;
}

static void add_text(skos_reader *self, heading_number heading, heading_text_kind kind,
                     const char *text, const char *language)
{
    builder_add_text(self->builder, heading, kind, text_tidy(self->scratch, text, NULL), language);
    builder_data(self->builder, heading)->is_listed |= self->is_listed;
}

static void add_xl_label(skos_reader *self, const char *name, const xmlNode *form)
{
    heading_text label = {.text = xml_content(self->arena, form),
                          .language = arena_strdup(self->arena, inherited(self, form, "lang"))};
    g_hash_table_insert(self->xl_labels, arena_strdup(self->arena, name),
                        arena_memdup(self->arena, &label, sizeof label));
}

static void read_text(skos_reader *self, heading_number heading, heading_text_kind kind,
                      const xmlNode *property, const char *value)
{
    if (value)
        g_array_append_vals(self->references,
                            &(label_reference){heading, kind, arena_strdup(self->arena, value)}, 1);
    else
        add_text(self, heading, kind, xml_content(self->scratch, property),
                 inherited(self, property, "lang"));
}

static heading_data *data_of(const skos_reader *self, const char *name)
{
    return builder_data(self->builder, builder_heading(self->builder, name));
}

static void read_status(skos_reader *self, const char *subject, const xmlNode *property,
                        const char *value)
{
    const char *type = value && xml_is_named(property, "type") ? strrchr(value, '#') : NULL;
    if ((type && text_is_one_of(type + 1, NOT_CONCEPTS)) || xml_is_named(property, "hasTopConcept"))
        data_of(self, subject)->is_left_out = true;
    if (xml_is_named(property, "topConceptOf"))
        data_of(self, subject)->is_top = true;
    else if (value && xml_is_named(property, "hasTopConcept"))
        data_of(self, value)->is_top = true;
    else if (xml_is_named(property, "deprecated"))
        data_of(self, subject)->is_left_out |=
            text_is_one_of(g_strstrip(xml_content(self->scratch, property)), "true 1");
}

static void read_property(skos_reader *self, const char *subject, xmlNode *property)
{
    const char *name = (const char *)property->name;
    /* Properties such as exactMatch lead to the concepts of other thesauri. */
    const char *value = g_str_has_suffix(name, "Match") ? NULL : read_value(self, property);
    if (text_is_one_of(name, "literalForm value"))
        add_xl_label(self, subject, property);
    for (size_t i = 0; i < G_N_ELEMENTS(text_properties); i++)
        if (text_is_one_of(name, text_properties[i].names))
            read_text(self, builder_heading(self->builder, subject), text_properties[i].kind,
                      property, value);
    for (heading_link kind = 0; kind < LINK_KINDS && value; kind++) {
        if (!text_is_one_of(name, link_properties[kind]))
            continue;
        heading_number from = builder_heading(self->builder, subject);
        builder_link(self->builder, from, kind, builder_heading(self->builder, value));
    }
    read_status(self, subject, property, value);
}

/* ---- Nodes ---- */

static void read_attributes(skos_reader *self, const char *name, const xmlNode *node)
{
    for (const xmlAttr *each = node->properties; each; each = each->next)
        for (size_t i = 0; i < G_N_ELEMENTS(text_properties); i++)
            if (text_is_one_of((const char *)each->name, text_properties[i].names))
                add_text(self, builder_heading(self->builder, name), text_properties[i].kind,
                         xml_property(self->scratch, node, (const char *)each->name),
                         inherited(self, node, "lang"));
}

static const char *read_node(skos_reader *self, xmlNode *node)
{
    const char *name = name_of_node(self, node);
    size_t labels = builder_count_labels(self->builder) + self->references->len;
    if (text_is_one_of((const char *)node->name, NOT_CONCEPTS))
        data_of(self, name)->is_left_out = true;
    read_attributes(self, name, node);
    for (xmlNode *each = xmlFirstElementChild(node); each; each = xmlNextElementSibling(each))
        read_property(self, name, each);
    if (builder_count_labels(self->builder) + self->references->len > labels &&
        g_uri_peek_scheme(name))
        builder_add_text(self->builder, builder_heading(self->builder, name), TEXT_URI, name, NULL);
    return name;
}

/* Each child of the top element is read when it ends, and then freed. */
static void end_element(xml_parser *parser, xmlNode *element)
{
    if (element->parent != xmlDocGetRootElement(element->doc))
        return;
    skos_reader *self = parser->context;
    g_autoptr(arena) scratch = arena_new();
    self->scratch = scratch;
    read_node(self, element);
    xml_parser_discard(element);
}

static void add_referenced_labels(skos_reader *self)
{
    for (guint i = 0; i < self->references->len; i++) {
        const label_reference *each = &g_array_index(self->references, label_reference, i);
        const heading_text *label = g_hash_table_lookup(self->xl_labels, each->name);
        if (label)
            add_text(self, each->heading, each->kind, label->text, label->language);
    }
}

bool skos_read(thesaurus_builder *builder, input_file *file, bool is_listed, GError **error)
{
    g_autoptr(arena) memory = arena_new();
    g_autoptr(GArray) references = g_array_new(false, false, sizeof(label_reference));
    g_autoptr(GHashTable) xl_labels = g_hash_table_new(g_str_hash, g_str_equal);
    skos_reader self = {.builder = builder,
                        .is_listed = is_listed,
                        .arena = memory,
                        .references = references,
                        .xl_labels = xl_labels,
                        .first_label = builder_count_labels(builder)};
    xml_parser parser = {
        .kind = XML_KIND_DOCUMENT, .input = file, .on_end = end_element, .context = &self};
    g_autoptr(GError) fault = NULL;
    xmlFreeDoc(xml_parser_read(&parser, &fault));
    self.scratch = memory;
    add_referenced_labels(&self);
    return !fault || error_fail(error, "it is %s: %s", xml_fault_name(fault), fault->message);
}
