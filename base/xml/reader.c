#include "base/xml/reader.h"

#include "base/error.h"
#include "base/text/decode.h"
#include "base/xml/repair.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlBuffer, xmlBufferFree)

static void ignore_error(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

void xml_reader_init(void)
{
    xmlInitParser();
    /* Encoding errors bypass the parser's options and would be printed. */
    xmlThrDefSetGenericErrorFunc(NULL, ignore_error);
    xmlSetGenericErrorFunc(NULL, ignore_error);
}

xmlDoc *xml_parse(xml_kind kind, const char *bytes, size_t length, const char *encoding,
                  GError **error)
{
    g_autoptr(input_file) input = input_file_of_bytes(bytes, length);
    return xml_parser_read(&(xml_parser){.kind = kind, .encoding = encoding, .input = input},
                           error);
}

/* The document's own word comes before the media type's, unlike in RFC 7303, because web servers
 * add one default charset to every reply. A label that is not known is passed over. */
static const char *declared_charset(const char *bytes, size_t length, const char *outer_charset)
{
    g_autofree char *in_document = charset_in_xml_declaration(bytes, length);
    const char *charset = byte_order_mark_find(bytes, length).charset;
    charset = charset ? charset : charset_find(in_document);
    return charset ? charset : charset_find(outer_charset);
}

xmlDoc *xml_parse_repairing(xml_kind kind, const char *bytes, size_t length,
                            const char *outer_charset, unsigned *repairs, GError **error)
{
    /* UTF-8 needs no decoding, and xml_repair() replaces what is not valid in it. */
    const char *charset = declared_charset(bytes, length, outer_charset);
    g_autoptr(GBytes) decoded = charset && !g_str_equal(charset, "UTF-8")
                                    ? text_decode_file(bytes, length, charset, repairs)
                                    : NULL;
    if (decoded)
        bytes = g_bytes_get_data(decoded, &length);

    g_autoptr(GError) fault = NULL;
    xmlDoc *document = xml_parse(kind, bytes, length, decoded ? "UTF-8" : NULL, &fault);
    if (document)
        return document;
    if (g_error_matches(fault, SRUGATE_ERROR, ERROR_XML_LIMIT)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    g_autoptr(GString) repaired = xml_repair(bytes, length, repairs);
    return xml_parse(kind, repaired->str, repaired->len, "UTF-8", error);
}

const char *xml_fault_name(const GError *error)
{
    return error->code == ERROR_XML_LIMIT ? "too complex as XML" : "not well-formed XML";
}

static bool is_inherited(const xmlNs *namespace, const xmlNode *top)
{
    for (const xmlNode *above = top->parent; namespace && above && above->type == XML_ELEMENT_NODE;
         above = above->parent)
        for (const xmlNs *declared = above->nsDef; declared; declared = declared->next)
            if (declared == namespace)
                return true;
    return false;
}

static bool inherits(xmlNode *element, const xmlNode *top)
{
    bool found = is_inherited(element->ns, top);
    for (const xmlAttr *each = element->properties; each && !found; each = each->next)
        found = is_inherited(each->ns, top);
    for (xmlNode *child = xmlFirstElementChild(element); child && !found;
         child = xmlNextElementSibling(child))
        found = inherits(child, top);
    return found;
}

/* libxml2 gives a copy of an element the namespace declarations that it needs. Copying costs more
 * than writing, so it is done only for an element that inherits one. */
GBytes *xml_serialise(xmlNode *element)
{
    g_autoptr(xmlDoc) own = inherits(element, element) ? xmlNewDoc(NULL) : NULL;
    if (own)
        xmlDocSetRootElement(own, element = xmlDocCopyNode(element, own, true));

    g_autoptr(xmlBuffer) buffer = xmlBufferCreate();
    xmlBufferSetAllocationScheme(buffer, XML_BUFFER_ALLOC_DOUBLEIT);
    xmlNodeDump(buffer, element->doc, element, 0, false);
    return g_bytes_new(xmlBufferContent(buffer), xmlBufferLength(buffer));
}

bool xml_is_named(const xmlNode *node, const char *local_name)
{
    return node && node->type == XML_ELEMENT_NODE && g_str_equal(node->name, local_name);
}

xmlNode *xml_child(const xmlNode *parent, const char *local_name)
{
    xmlNode *child = parent ? parent->children : NULL;
    while (child && !xml_is_named(child, local_name))
        child = child->next;
    return child;
}

const char *xml_namespace(const xmlNode *element)
{
    return element->ns && element->ns->href ? (const char *)element->ns->href : "";
}

static char *move_to_arena(arena *arena, xmlChar *text)
{
    char *copy = arena_strdup(arena, (const char *)text);
    xmlFree(text);
    return copy;
}

char *xml_content(arena *arena, const xmlNode *element)
{
    const xmlNode *only = element->children == element->last ? element->children : NULL;
    if (only && only->type == XML_TEXT_NODE)
        return arena_strdup(arena, (const char *)only->content);
    return move_to_arena(arena, xmlNodeGetContent(element));
}

char *xml_property(arena *arena, const xmlNode *element, const char *local_name)
{
    /* A short text node keeps its text where an element has its attributes. */
    if (element->type != XML_ELEMENT_NODE)
        return NULL;
    for (const xmlAttr *each = element->properties; each; each = each->next)
        if (g_str_equal(each->name, local_name))
            return xml_content(arena, (const xmlNode *)each);
    return NULL;
}

const char *xml_child_text(arena *arena, const xmlNode *parent, const char *local_name)
{
    const xmlNode *child = xml_child(parent, local_name);
    const char *text = child ? g_strstrip(xml_content(arena, child)) : "";
    return *text ? text : NULL;
}
