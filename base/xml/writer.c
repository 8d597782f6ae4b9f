#include "base/xml/writer.h"

#include "base/append.h"
#include "base/simd.h"
#include "base/text/text.h"

#include <libxml/uri.h>
#include <string.h>

/* White space is escaped because parsers would normalise it. */
static const char *const entities[0x80] = {
    ['<'] = "&lt;",  ['>'] = "&gt;",   ['&'] = "&amp;",  ['"'] = "&quot;",
    ['\t'] = "&#9;", ['\n'] = "&#10;", ['\r'] = "&#13;",
};

static simd_block may_need_escaping(simd_block bytes)
{
    return (bytes < ' ') | (bytes == '<') | (bytes == '>') | (bytes == '&') | (bytes == '"');
}

/* Copies the text up to the first byte that may need escaping, and returns where that is. */
static inline const char *copy_plain(GString *out, const char *text, const char *end)
{
    char *next = append_begin(out, end - text + SIMD_SIZE);
    for (size_t plain = SIMD_SIZE; plain == SIMD_SIZE; text += plain, next += plain) {
        simd_block bytes = simd_load(text, end - text);
        memcpy(next, &bytes, SIMD_SIZE);
        plain = __builtin_ctz(simd_bits(may_need_escaping(bytes)) | 1U << SIMD_SIZE);
    }
    append_end(out, next);
    return text;
}

G_GNUC_NO_INLINE static void escape_rest(GString *out, const char *text, const char *end)
{
    for (; text < end; text = copy_plain(out, text, end)) {
        const char *start = text;
        if (*text == '&') { /* A link has many. */
            append_text(out, "&amp;");
            text++;
            continue;
        }
        const char *legal_end = text;
        while (text < end && (guchar)*text >= 0x80 && text_is_legal(text_next(&text, end)))
            legal_end = text;
        append_bytes(out, start, legal_end - start);
        const char *entity = text == start ? entities[(guchar)*text++] : NULL;
        if (text > legal_end)
            append_text(out, entity ? entity : TEXT_REPLACEMENT);
    }
}

void xml_escape(GString *out, const char *text)
{
    const char *end = text + strlen(text);
    text = copy_plain(out, text, end);
    if (text < end)
        escape_rest(out, text, end);
}

bool xml_is_uri(const char *text)
{
    xmlURI *uri = xmlParseURI(text);
    xmlFreeURI(uri);
    return uri != NULL;
}

xml_writer xml_writer_on(GString *out)
{
    return (xml_writer){.out = out, .open = g_ptr_array_new()};
}

void xml_writer_clear(xml_writer *xml)
{
    g_ptr_array_unref(xml->open);
}

static void finish_tag(xml_writer *xml)
{
    if (xml->in_tag)
        g_string_append_c(xml->out, '>');
    xml->in_tag = false;
}

static void new_line(xml_writer *xml)
{
    if (xml->indent)
        g_string_append_printf(xml->out, "\n%*s", (int)xml->open->len * 2, "");
}

void xml_open(xml_writer *xml, const char *name)
{
    finish_tag(xml);
    if (xml->open->len > 0)
        new_line(xml);
    g_string_append_c(xml->out, '<');
    append_text(xml->out, name);
    g_ptr_array_add(xml->open, (char *)name);
    xml->in_tag = true;
    xml->after_text = false;
}

void xml_close(xml_writer *xml)
{
    const char *name = xml->open->pdata[--xml->open->len];
    if (xml->in_tag) {
        g_string_append_c(xml->out, '/');
    } else {
        if (!xml->after_text)
            new_line(xml);
        append_text(xml->out, "</");
        append_text(xml->out, name);
    }
    g_string_append_c(xml->out, '>');
    xml->in_tag = xml->after_text = false;
}

void xml_text(xml_writer *xml, const char *text)
{
    finish_tag(xml);
    xml_escape(xml->out, text);
    xml->after_text = true;
}

void xml_comment(xml_writer *xml, const char *text)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GString) safe = g_string_new(text_clean(scratch, text, strlen(text), &(unsigned){0}));
    while (g_string_replace(safe, "--", "- -", 0) > 0)
        continue;
    finish_tag(xml);
    new_line(xml);
    g_string_append_printf(xml->out, "<!-- %s -->", safe->str);
    xml->after_text = false;
}

void xml_begin_fixed_markup(xml_writer *xml, int depth)
{
    finish_tag(xml);
    if (xml->indent)
        g_string_append_printf(xml->out, "\n%*s", ((int)xml->open->len + depth) * 2, "");
}

void xml_markup(xml_writer *xml, const char *element)
{
    xml_text(xml, "");
    append_text(xml->out, element);
}

static void begin_attribute(xml_writer *xml, const char *name)
{
    g_assert(xml->in_tag);
    append_byte(xml->out, ' ');
    append_text(xml->out, name);
    append_text(xml->out, "=\"");
}

void xml_attribute(xml_writer *xml, const char *name, const char *value)
{
    if (!value)
        return;
    begin_attribute(xml, name);
    xml_escape(xml->out, value);
    append_byte(xml->out, '"');
}

void xml_element(xml_writer *xml, const char *name, const char *text)
{
    if (!text)
        return;
    xml_open(xml, name);
    xml_text(xml, text);
    xml_close(xml);
}

void xml_number_attribute(xml_writer *xml, const char *name, size_t value)
{
    begin_attribute(xml, name);
    append_decimal(xml->out, value);
    append_byte(xml->out, '"');
}

void xml_number_element(xml_writer *xml, const char *name, size_t value)
{
    xml_open(xml, name);
    xml_text(xml, "");
    append_decimal(xml->out, value);
    xml_close(xml);
}

void xml_instruction(xml_writer *xml, const char *target, const char *text)
{
    finish_tag(xml);
    g_string_append_printf(xml->out, "<?%s ", target);
    xml_escape(xml->out, text);
    append_text(xml->out, "?>");
}

void xml_stylesheet(xml_writer *xml, const char *address)
{
    append_text(xml->out, "<?xml-stylesheet type=\"text/xsl\" href=\"");
    xml_escape(xml->out, address);
    append_text(xml->out, "\"?>\n");
}
