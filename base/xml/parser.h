/* Runs libxml2's parser within limits. Its time grows with the square of an element's attributes,
 * of the namespaces in scope and of a document's distinct names, so all XML from outside is read
 * through this. No external entity, DTD or address is ever loaded. Most callers want the simpler
 * functions of reader.h. The callbacks here fire at once, during the parse. */
#pragma once

#include "base/io/input_file.h"

#include <libxml/parser.h>

/* docs/configuration.md states these. */
enum {
    XML_MAX_ATTRIBUTES = 256,
    XML_MAX_NAMESPACES = 100,
    XML_MAX_DEPTH = 100,
    XML_MAX_NAMES = 10000,
    XML_MAX_SHARED_TEXT = 2000, /* a namespace's name, an entity, or such as xml:base */
    XML_MAX_PREFIX = 100,
    XML_MAX_DOCTYPE = 32 * 1024,
    XML_MAX_REQUEST_NODES = 1000,
    XML_MAX_RESULT_NODES = 1000000,
};

#define XML_PAST_LIMIT "it is past the limit of %d %s"

#define XML_READER_OPTIONS                                                                         \
    (XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOCDATA)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

typedef enum {
    /* A server's reply, which may have no DOCTYPE. */
    XML_KIND_REPLY,
    /* A SOAP request, with no DOCTYPE and at most XML_MAX_REQUEST_NODES. Comments and processing
     * instructions are dropped. */
    XML_KIND_REQUEST,
    /* Search results, which are read like a request, but may have XML_MAX_RESULT_NODES. */
    XML_KIND_RESULTS,
    /* XML that srugate wrote or stored, perhaps under other limits, so that none apply. */
    XML_KIND_OWN,
    /* A file of records, whose DOCTYPE is passed over. */
    XML_KIND_RECORDS,
    /* A document or a thesaurus. Its own entities work, and mistakes in namespaces are forgiven. */
    XML_KIND_DOCUMENT,
} xml_kind;

typedef struct xml_parser xml_parser;
struct xml_parser {
    xml_kind kind;
    const char *encoding; /* unless NULL, it overrides what the document declares */
    input_file *input;

    /* These are optional. `read` takes the place of `input`, and `on_text` that of text nodes. */
    size_t (*read)(xml_parser *parser, char *buffer, size_t room);
    void (*on_start)(xml_parser *parser, xmlNode *element);
    void (*on_end)(xml_parser *parser, xmlNode *element);
    void (*on_text)(xml_parser *parser, const xmlNode *parent, const char *text, size_t length);
    void (*on_failure)(xml_parser *parser);
    void *context;

    /* The rest is the parser's own, for callbacks to read. */
    xmlParserCtxt *libxml;
    size_t fed; /* bytes so far, which is up to a few thousand ahead of the parser */
    size_t doctype_start;
    size_t nodes;
    bool is_stopped;
    GError *error; /* the first, for the caller to free; ERROR_XML_LIMIT past a limit */
    int error_line;
};

/* Returns NULL if the parse failed or was stopped. The document's text must not be changed. */
xmlDoc *xml_parser_run(xml_parser *parser);

/* Calls xml_parser_run(), and moves any failure into `error`, with its line. Being stopped is not a
 * failure. */
xmlDoc *xml_parser_read(xml_parser *parser, GError **error);

/* Ends the parse from within a callback. No further callback is called. */
void xml_parser_stop(xml_parser *parser);

/* Ends the parse with an error, and calls `on_failure`. Only the first error counts. */
G_GNUC_PRINTF(3, 4) void xml_parser_fail(xml_parser *parser, int code, const char *format, ...);

/* For `on_end`: frees the element and its earlier siblings, which keeps the memory flat. */
void xml_parser_discard(xmlNode *element);
