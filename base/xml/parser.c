/* libxml2 calls back only when it has a whole start tag, and by then the time has been spent. So it
 * is fed a few thousand bytes at a time, and its tables are looked at whenever it asks for more.
 * They hold what it has decoded, so the encoding makes no difference. */
#include "base/xml/parser.h"

#include "base/error.h"
#include "base/text/decode.h"

#include <libxml/SAX2.h>
#include <libxml/parserInternals.h>
#include <string.h>

/* libxml2 lists an attribute as these five pointers. Its table grows to twice the room that it
 * needs, so one of over three times the limit shows that a start tag is past the limit. */
enum { LOCAL_NAME, PREFIX, URI, VALUE, VALUE_END, ATTRIBUTE_SLOTS };
enum { MAX_ATTRIBUTE_TABLE = 3 * ATTRIBUTE_SLOTS * XML_MAX_ATTRIBUTES };

/* libxml2 makes a new context to parse an entity's text, but copies the private pointer to it. */
static xml_parser *owner(void *libxml)
{
    return ((xmlParserCtxt *)libxml)->_private;
}

/* xmlStopParser() would free the input while some callers are still reading it. */
void xml_parser_stop(xml_parser *parser)
{
    parser->is_stopped = true;
    parser->libxml->disableSAX = true;
}

void xml_parser_fail(xml_parser *parser, int code, const char *format, ...)
{
    if (parser->is_stopped)
        return;
    va_list arguments;
    va_start(arguments, format);
    parser->error = g_error_new_valist(SRUGATE_ERROR, code, format, arguments);
    va_end(arguments);
    parser->error_line = xmlSAX2GetLineNumber(parser->libxml);
    xml_parser_stop(parser);
    if (parser->on_failure)
        parser->on_failure(parser);
}

static bool is_within(xml_parser *self, size_t count, int limit, const char *what)
{
    if (count <= (size_t)limit || self->kind == XML_KIND_OWN)
        return true;
    xml_parser_fail(self, ERROR_XML_LIMIT, XML_PAST_LIMIT, limit, what);
    return false;
}

static bool check_attributes(xml_parser *self, size_t count)
{
    return is_within(self, count, XML_MAX_ATTRIBUTES, "attributes on one element");
}

static bool check_shared_text(xml_parser *self, size_t length)
{
    return is_within(self, length, XML_MAX_SHARED_TEXT,
                     "bytes in a namespace's name, an entity or an xml: attribute");
}

static bool check_tables(xml_parser *self, const xmlParserCtxt *libxml)
{
    return (libxml->maxatts <= MAX_ATTRIBUTE_TABLE || check_attributes(self, libxml->maxatts)) &&
           is_within(self, libxml->nsNr / 2, XML_MAX_NAMESPACES, "namespaces in scope") &&
           is_within(self, xmlDictSize(libxml->dict), XML_MAX_NAMES, "different names");
}

static bool check_doctype(xml_parser *self)
{
    return !self->libxml->inSubset ||
           is_within(self, self->fed - self->doctype_start, XML_MAX_DOCTYPE, "bytes in a DOCTYPE");
}

/* Left to itself, libxml2 would go on to the end after an error. */
static int supply_input(void *context, char *buffer, int room)
{
    xml_parser *self = context;
    if (self->is_stopped || !check_tables(self, self->libxml) || !check_doctype(self))
        return 0;
    size_t count = self->read ? self->read(self, buffer, room)
                              : input_file_copy(self->input, self->fed, buffer, room);
    self->fed += count;
    return (int)count;
}

static void note_error(void *libxml, xmlError *problem)
{
    xml_parser *self = owner(libxml);
    if (problem->level >= (self->kind == XML_KIND_DOCUMENT ? XML_ERR_FATAL : XML_ERR_ERROR))
        xml_parser_fail(self, ERROR_PLAIN, "%.*s", (int)strcspn(problem->message, "\n"),
                        problem->message);
}

static void begin_doctype(void *libxml, const xmlChar *name, const xmlChar *public_id,
                          const xmlChar *system_id)
{
    xml_parser *self = owner(libxml);
    self->doctype_start = self->fed;
    if (self->kind == XML_KIND_RECORDS || self->kind == XML_KIND_DOCUMENT)
        xmlSAX2InternalSubset(libxml, name, public_id, system_id);
    else
        xml_parser_fail(self, ERROR_PLAIN, "a DOCTYPE is not allowed");
}

/* Returns the length of an entity's text with the entities that it names. Each of those has its own
 * expanded length in its private pointer. */
static size_t expanded_length(xml_parser *self, const char *text)
{
    size_t length = strlen(text);
    for (const char *at = text; length <= XML_MAX_SHARED_TEXT && (at = strchr(at, '&')); at++) {
        g_autofree char *name = g_strndup(at + 1, strcspn(at + 1, ";"));
        const xmlEntity *named = xmlGetDocEntity(self->libxml->myDoc, BAD_CAST name);
        if (named)
            length += GPOINTER_TO_SIZE(named->_private);
        else if (*name != '#')
            xml_parser_fail(self, ERROR_PLAIN, "the entity %s is used before it is declared", name);
    }
    return length;
}

/* Parameter entities are ignored, since one could declare others without end. */
static void declare_entity(void *libxml, const xmlChar *name, int type, const xmlChar *public_id,
                           const xmlChar *system_id, xmlChar *content)
{
    xml_parser *self = owner(libxml);
    xmlDoc *document = self->libxml->myDoc;
    if (type == XML_INTERNAL_PARAMETER_ENTITY || xmlGetDocEntity(document, name))
        return;
    size_t length = content ? expanded_length(self, (const char *)content) : 0;
    xmlEntity *added = check_shared_text(self, length)
                           ? xmlAddDocEntity(document, name, type, public_id, system_id, content)
                           : NULL;
    if (added)
        added->_private = GSIZE_TO_POINTER(length);
}

/* These texts are compared or copied for each element or record that inherits them. */
static bool check_inherited(xml_parser *self, size_t namespace_count, const xmlChar **namespaces,
                            size_t attribute_count, const xmlChar **attributes)
{
    for (size_t i = 0; i < namespace_count; i++) {
        is_within(self, xmlStrlen(namespaces[2 * i]), XML_MAX_PREFIX, "bytes in a prefix");
        check_shared_text(self, xmlStrlen(namespaces[2 * i + 1]));
    }
    for (size_t i = 0; i < attribute_count; i++, attributes += ATTRIBUTE_SLOTS)
        if (attributes[PREFIX] == self->libxml->str_xml)
            check_shared_text(self, attributes[VALUE_END] - attributes[VALUE]);
    return !self->is_stopped;
}

/* Ids are not indexed: nothing looks them up, and libxml2's table of them stops growing and becomes
 * slow. A DOCTYPE's default attributes would be added to every element, so only the top one gets
 * them. */
static void drop_costly_features(xmlParserCtxt *libxml)
{
    libxml->loadsubset |= XML_SKIP_IDS;
    xmlHashFree(g_steal_pointer(&libxml->attsDefault), xmlHashDefaultDeallocator);
}

/* Each node takes over 100 bytes of memory, however few it had in the text. */
static bool check_nodes(xml_parser *self)
{
    if (self->kind == XML_KIND_REQUEST)
        return is_within(self, self->nodes, XML_MAX_REQUEST_NODES,
                         "elements and attributes in a request");
    return self->kind != XML_KIND_RESULTS ||
           is_within(self, self->nodes, XML_MAX_RESULT_NODES, "elements and attributes in a reply");
}

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                          int attribute_count, int defaulted_count, const xmlChar **attributes)
{
    xmlParserCtxt *libxml = context;
    xml_parser *self = owner(libxml);
    if (libxml->nodeNr == 0)
        drop_costly_features(libxml);
    self->nodes += 1 + namespace_count + attribute_count;
    if (!check_attributes(self, attribute_count) || !check_tables(self, libxml) ||
        !is_within(self, libxml->nodeNr + 1, XML_MAX_DEPTH, "levels of elements") ||
        !check_inherited(self, namespace_count, namespaces, attribute_count, attributes) ||
        !check_nodes(self)) {
        libxml->disableSAX = true;
        return;
    }
    xmlSAX2StartElementNs(libxml, name, prefix, uri, namespace_count, namespaces, attribute_count,
                          defaulted_count, attributes);
    if (self->on_start && libxml == self->libxml && !self->is_stopped)
        self->on_start(self, libxml->node);
}

static void end_element(void *context, const xmlChar *name, const xmlChar *prefix,
                        const xmlChar *uri)
{
    xmlParserCtxt *libxml = context;
    xml_parser *self = owner(libxml);
    xmlNode *element = libxml->node;
    xmlSAX2EndElementNs(libxml, name, prefix, uri);
    if (libxml == self->libxml && !self->is_stopped)
        self->on_end(self, element);
}

static void pass_text(void *context, const xmlChar *text, int length)
{
    xmlParserCtxt *libxml = context;
    if (!owner(libxml)->is_stopped)
        owner(libxml)->on_text(owner(libxml), libxml->node, (const char *)text, length);
}

/* A byte-order mark outranks the name of an encoding, as RFC 7303 says. libxml2 passes over a mark
 * only if it is left to find the encoding itself, and it does not know those of UTF-32. */
static bool has_byte_order_mark(input_file *input)
{
    char start[4];
    const char *charset =
        byte_order_mark_find(start, input_file_copy(input, 0, start, sizeof start)).charset;
    return charset && !g_str_has_prefix(charset, "UTF-32");
}

static xmlDoc *parse(xml_parser *self)
{
    xmlSAXHandler *sax = self->libxml->sax;
    sax->serror = note_error;
    sax->internalSubset = begin_doctype;
    sax->externalSubset = NULL;
    sax->entityDecl = self->kind == XML_KIND_DOCUMENT ? declare_entity : NULL;
    sax->attributeDecl = NULL;
    sax->startElementNs = start_element;
    if (self->on_end)
        sax->endElementNs = end_element;
    if (self->on_text)
        sax->characters = sax->ignorableWhitespace = pass_text;
    if (self->kind == XML_KIND_REQUEST || self->kind == XML_KIND_RESULTS) {
        sax->comment = NULL;
        sax->processingInstruction = NULL;
    }
    bool is_marked = self->encoding && self->input && has_byte_order_mark(self->input);
    /* Without XML_PARSE_COMPACT, short texts would count as names. */
    return xmlCtxtReadIO(
        self->libxml, supply_input, NULL, self, NULL, is_marked ? NULL : self->encoding,
        XML_READER_OPTIONS | XML_PARSE_COMPACT | (self->encoding ? XML_PARSE_IGNORE_ENC : 0));
}

xmlDoc *xml_parser_run(xml_parser *parser)
{
    g_autoptr(xmlParserCtxt) libxml = xmlNewParserCtxt();
    libxml->_private = parser;
    parser->libxml = libxml;
    g_autoptr(xmlDoc) document = parse(parser);
    if (!document)
        xml_parser_fail(parser, ERROR_PLAIN, "there is no XML");
    parser->libxml = NULL;
    return parser->is_stopped ? NULL : g_steal_pointer(&document);
}

xmlDoc *xml_parser_read(xml_parser *parser, GError **error)
{
    xmlDoc *document = xml_parser_run(parser);
    if (parser->error)
        g_propagate_prefixed_error(error, g_steal_pointer(&parser->error),
                                   "line %d: ", parser->error_line);
    return document;
}

void xml_parser_discard(xmlNode *element)
{
    xmlNode *parent = element->parent;
    if (parent->type != XML_ELEMENT_NODE)
        return;
    xmlFreeNodeList(parent->children);
    parent->children = parent->last = NULL;
}
