/* Parses XML into a tree, and finds elements and their text in it. Elements and attributes are
 * found by their local names, whatever their namespace. */
#pragma once

#include "base/arena.h"
#include "base/xml/parser.h"

/* Call once, before any thread starts. */
void xml_reader_init(void);

/* Parses a whole document. `encoding`, unless NULL, overrides what it declares. */
xmlDoc *xml_parse(xml_kind kind, const char *bytes, size_t length, const char *encoding,
                  GError **error);

/* Parses a source's reply. Its charset is that of its byte-order mark, or else of its XML
 * declaration, or else of `outer_charset`, or else UTF-8. `outer_charset` is a label from outside
 * the document, such as from a Content-Type, and may be NULL. Bytes that are not valid in that are
 * replaced and added to `*repairs`. If the reply is not well-formed, it is repaired as
 * base/xml/repair.h describes, and parsed again. The document must not be changed. */
xmlDoc *xml_parse_repairing(xml_kind kind, const char *bytes, size_t length,
                            const char *outer_charset, unsigned *repairs, GError **error);

/* Returns "not well-formed XML" or "too complex as XML", for a message about a failed parse. */
const char *xml_fault_name(const GError *error);

/* Returns the element as UTF-8 that stands alone, with the namespaces that it inherits. */
GBytes *xml_serialise(xmlNode *element);

bool xml_is_named(const xmlNode *node, const char *local_name);

/* The first child of that name, or NULL. `parent` may be NULL. */
xmlNode *xml_child(const xmlNode *parent, const char *local_name);

/* Returns the text of xml_child() without the space around it, or NULL if it is absent or empty. */
const char *xml_child_text(arena *arena, const xmlNode *parent, const char *local_name);

/* Returns "" for an element in no namespace. */
const char *xml_namespace(const xmlNode *element);

/* Returns all the text inside an element. */
char *xml_content(arena *arena, const xmlNode *element);

/* Returns an attribute's value, or NULL if it is absent. */
char *xml_property(arena *arena, const xmlNode *element, const char *local_name);
