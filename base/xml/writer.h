/* The one way that srugate writes XML. Whatever text it is given, the output is well-formed. */
#pragma once

#include "base/append.h"

#include <stdbool.h>

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

typedef struct {
    GString *out;
    GPtrArray *open; /* the names of the open elements */
    bool indent;     /* set it to put each element on its own line */
    bool in_tag;     /* the last start tag can still take attributes */
    bool after_text; /* text was written last, so the end tag must not start a line */
} xml_writer;

/* A writer that appends to `out`. Declare it with g_auto(xml_writer). */
xml_writer xml_writer_on(GString *out);
void xml_writer_clear(xml_writer *xml);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(xml_writer, xml_writer_clear)

/* Names are the program's own: they are not escaped, and must outlive the element. */
void xml_open(xml_writer *xml, const char *name);
void xml_close(xml_writer *xml);
void xml_text(xml_writer *xml, const char *text);

/* Copies an element in without escaping it. It must be one that libxml2 has written and read back.
 */
void xml_markup(xml_writer *xml, const char *element);

/* This is the slow path of xml_fixed_markup(), and is not for other callers. */
void xml_begin_fixed_markup(xml_writer *xml, int depth);

/* Copies in the program's own constant tags, which is faster than opening and closing each. In
 * indented output they start a line, `depth` levels further in. */
static inline void xml_fixed_markup(xml_writer *xml, const char *markup, size_t length, int depth)
{
    if (xml->in_tag || xml->indent)
        xml_begin_fixed_markup(xml, depth);
    append_bytes(xml->out, markup, length);
    xml->after_text = false;
}

/* Call it straight after xml_open(). It writes nothing if the value is NULL. */
void xml_attribute(xml_writer *xml, const char *name, const char *value);

/* Writes a whole element, or nothing if the text is NULL. */
void xml_element(xml_writer *xml, const char *name, const char *text);

void xml_number_attribute(xml_writer *xml, const char *name, size_t value);
void xml_number_element(xml_writer *xml, const char *name, size_t value);

/* Two hyphens, which a comment cannot hold, are written with a space between them. */
void xml_comment(xml_writer *xml, const char *text);

/* A processing instruction. Its text is escaped like any other, so it cannot end early. */
void xml_instruction(xml_writer *xml, const char *target, const char *text);

/* The processing instruction that names an XSLT stylesheet. */
void xml_stylesheet(xml_writer *xml, const char *address);

/* Whether a schema would take the text as an anyURI. */
bool xml_is_uri(const char *text);

/* Appends text that is safe both in an element and in a quoted attribute. */
void xml_escape(GString *out, const char *text);
