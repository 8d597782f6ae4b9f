/* Reading XML into a tree, and finding things in that. */
#pragma once

#include "base/arena.h"
#include "base/xml/parser.h"

/* Call once, before any thread starts. */
void xml_reader_init(void);

/* Parses a whole document. `encoding`, unless NULL, overrides what it declares. */
xmlDoc *xml_parse(xml_kind kind, const char *bytes, size_t length, const char *encoding,
                  GError **error);

/* Parses a source's reply. Its charset is that of its byte-order mark, or else of its XML
 * declaration, or else of `media_type` (which may be NULL), or else UTF-8. Bytes that are not valid
 * in that are replaced and added to `*repairs`. If the reply is not well-formed, it is repaired as
 * base/xml/repair.h describes, and parsed again. The document must not be changed. */
xmlDoc *xml_parse_repairing(xml_kind kind, const char *bytes, size_t length, const char *media_type,
                            unsigned *repairs, GError **error);

/* For a message about a failure of either: "not well-formed XML", unless it was past a limit. */
const char *xml_fault_name(const GError *error);

/* The element as UTF-8 that stands alone, with the namespaces that it inherits. */
GBytes *xml_serialise(xmlNode *element);

bool xml_is_named(const xmlNode *node, const char *local_name);

/* The first child of that name, or NULL. `parent` may be NULL. */
xmlNode *xml_child(const xmlNode *parent, const char *local_name);

/* The text of that child without the space around it; NULL if there is none, or it is empty. */
const char *xml_child_text(arena *arena, const xmlNode *parent, const char *local_name);

/* "" for an element in no namespace. */
const char *xml_namespace(const xmlNode *element);

/* All the text inside an element, and an attribute's value (NULL if absent). */
char *xml_content(arena *arena, const xmlNode *element);
char *xml_property(arena *arena, const xmlNode *element, const char *local_name);
