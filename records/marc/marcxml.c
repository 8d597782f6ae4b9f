#include "records/marc/marcxml.h"

#include "base/append.h"
#include "base/error.h"
#include "base/simd.h"
#include "base/text/text.h"
#include "records/marc/iso2709.h"

#include <string.h>

bool marcxml_is_part(const xmlNode *element)
{
    return xml_is_named(element, "leader") || xml_is_named(element, "controlfield") ||
           xml_is_named(element, "datafield");
}

const char *marcxml_bare_code(const char *code)
{
    return code && code[0] == '$' && code[1] ? code + 1 : code;
}

static const char *read_text(marc_record *marc, const xmlNode *element)
{
    return text_repair(marc->arena, xml_content(marc->arena, element), &marc->repairs);
}

/* Returns the code if it has exactly that length. If it is missing, returns blanks. Otherwise
 * returns an illegal code, which marc.c will replace and count as a repair. */
static const char *checked_code(const char *code, size_t length)
{
    if (code && strlen(code) == length)
        return code;
    return code && *code ? "\x7F\x7F\x7F" : "   ";
}

/* OJS writes one field with the attributes of oai_marc, and another as <dataField>. */
typedef struct {
    const char *name;
    const char *in_oai_marc;
} attribute;

static const attribute TAG_ATTRIBUTE = {"tag", "id"};
static const attribute CODE_ATTRIBUTE = {"code", "label"};
static const attribute INDICATOR_ATTRIBUTES[] = {{"ind1", "i1"}, {"ind2", "i2"}};

static const char *read_attribute(marc_record *marc, const xmlNode *element, attribute wanted)
{
    const char *value = xml_property(marc->arena, element, wanted.name);
    return value ? value : xml_property(marc->arena, element, wanted.in_oai_marc);
}

static const char *read_code(marc_record *marc, const xmlNode *element, attribute wanted,
                             size_t length)
{
    return checked_code(read_attribute(marc, element, wanted), length);
}

/* If the code was left out, its place may hold the first letter of the text. Keep that letter. */
static void read_subfield(marc_record *marc, const xmlNode *element)
{
    const char *code = marcxml_bare_code(read_attribute(marc, element, CODE_ATTRIBUTE));
    const char *text = read_text(marc, element);
    if (code && (guchar)*code >= 0x80)
        text = text_repair(marc->arena, arena_printf(marc->arena, "%s%s", code, text), NULL);
    marc_add_subfield(marc, *checked_code(code, 1), text);
}

static void read_datafield(marc_record *marc, const xmlNode *element)
{
    const char *tag = read_code(marc, element, TAG_ATTRIBUTE, MARC_TAG_LENGTH);
    if (marc_is_control_tag(tag)) {
        marc_add_control(marc, tag, text_squeeze(marc->arena, read_text(marc, element)));
        return;
    }
    marc_add_field(marc, tag, *read_code(marc, element, INDICATOR_ATTRIBUTES[0], 1),
                   *read_code(marc, element, INDICATOR_ATTRIBUTES[1], 1));
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (xml_is_named(child, "subfield")) {
            read_subfield(marc, child);
        } else if (child->type <= XML_TEXT_NODE && !xmlIsBlankNode(child)) {
            marc_add_subfield(marc, 'a', read_text(marc, child));
            marc->repairs++;
        }
    }
}

marc_record *marcxml_read(arena *arena, const xmlNode *element, GError **error)
{
    marc_record *marc = marc_new(arena);
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (xml_is_named(child, "leader")) {
            const char *leader = xml_content(arena, child);
            marc_set_leader(marc, leader, strlen(leader));
        } else if (xml_is_named(child, "controlfield")) {
            marc_add_control(marc, read_code(marc, child, TAG_ATTRIBUTE, MARC_TAG_LENGTH),
                             read_text(marc, child));
        } else if (xml_is_named(child, "datafield") || xml_is_named(child, "dataField")) {
            read_datafield(marc, child);
        }
    }
    if (marc->controls || marc->fields)
        return marc;
    error_set(error, "it has no fields");
    return NULL;
}

#define MARKUP(text) text, sizeof(text) - 1

/* Subfield and datafield tags make up most of a reply, so they are written from templates for
 * speed. Only a subfield code can need escaping, since marc.c allows no signs in tags or
 * indicators. */
static void write_subfield(xml_writer *xml, char code, const char *text)
{
    char tag[] = "<subfield code=\"?\">";
    enum { CODE = sizeof "<subfield code=\"" - 1 };
    if (g_ascii_isalnum(code)) {
        tag[CODE] = code;
        xml_fixed_markup(xml, MARKUP(tag), 1);
    } else {
        xml_fixed_markup(xml, tag, CODE, 1);
        xml_escape(xml->out, (char[]){code, '\0'});
        append_text(xml->out, "\">");
    }
    xml_escape(xml->out, text);
    append_text(xml->out, "</subfield>");
}

static simd_block ends_plain_text(simd_block bytes)
{
    return ((bytes & ~1) == ISO2709_END_OF_FIELD) | (bytes == '<') | (bytes == '>') |
           (bytes == '&') | (bytes == '"');
}

#define PUT(out, text) ((char *)memcpy(out, MARKUP(text)) + sizeof(text) - 1)

/* Writes the subfields straight from the bytes that they were read from. Returns false, and writes
 * nothing, if they have anything to be escaped. */
static bool copy_subfields(GString *to, const marc_field *field)
{
    enum { MOST_GROWTH = sizeof "<subfield code=\"a\"></subfield>" / 2 };
    const char *at = field->original + sizeof field->indicators;
    const char *end = field->original + field->original_length;
    char *out = append_begin(to, MOST_GROWTH * field->original_length + SIMD_SIZE);
    while (*at == ISO2709_DELIMITER) {
        out = PUT(out, "<subfield code=\"");
        *out++ = at[1];
        out = PUT(out, "\">");
        at += 2;
        for (size_t plain = SIMD_SIZE; plain == SIMD_SIZE; at += plain, out += plain) {
            simd_block bytes = simd_load(at, end - at);
            memcpy(out, &bytes, SIMD_SIZE);
            plain = __builtin_ctz(simd_bits(ends_plain_text(bytes)) | 1U << SIMD_SIZE);
        }
        out = PUT(out, "</subfield>");
    }
    append_end(to, *at == ISO2709_END_OF_FIELD ? out : to->str + to->len);
    return *at == ISO2709_END_OF_FIELD;
}

static void write_datafield(xml_writer *xml, const marc_field *field)
{
    char tag[] = "<datafield tag=\"???\" ind1=\"?\" ind2=\"?\">";
    enum {
        TAG = sizeof "<datafield tag=\"" - 1,
        FIRST = TAG + sizeof "???\" ind1=\"" - 1,
        SECOND = FIRST + sizeof "?\" ind2=\"" - 1
    };
    memcpy(tag + TAG, field->tag, MARC_TAG_LENGTH);
    tag[FIRST] = field->indicators[0];
    tag[SECOND] = field->indicators[1];
    xml_fixed_markup(xml, MARKUP(tag), 0);
    if (!field->original || xml->indent || !copy_subfields(xml->out, field))
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            write_subfield(xml, part->code, part->text);
    if (!field->subfields) /* The schema requires at least one subfield. */
        write_subfield(xml, 'a', "");
    xml_fixed_markup(xml, MARKUP("</datafield>"), 0);
}

/* The second indicator says "a related resource", so that no one takes it for the full text. */
static void write_link(xml_writer *xml, const char *link)
{
    marc_subfield label = {'y', "OpenURL", NULL};
    marc_subfield address = {'u', link, &label};
    write_datafield(xml, &(marc_field){.tag = "856", .indicators = "42", .subfields = &address});
}

static void write_fields(const marc_record *marc, xml_writer *xml)
{
    for (const marc_field *field = marc->controls; field; field = field->next) {
        xml_open(xml, "controlfield");
        xml_attribute(xml, "tag", field->tag);
        xml_text(xml, field->text);
        xml_close(xml);
    }
    for (const marc_field *field = marc->fields; field; field = field->next)
        write_datafield(xml, field);
}

void marcxml_write_content(const marc_record *marc, xml_writer *xml)
{
    xml_element(xml, "leader", marc->leader);
    write_fields(marc, xml);
}

void marcxml_write(const marc_record *marc, const char *link, xml_writer *xml)
{
    xml_open(xml, "record");
    xml_attribute(xml, "xmlns", MARCXML_NAMESPACE);
    marcxml_write_content(marc, xml);
    if (link)
        write_link(xml, link);
    xml_close(xml);
}

void marcxchange_write(const marc_record *marc, marc_syntax syntax, xml_writer *xml)
{
    static const char *const names[] = {
        "MARC21", [SYNTAX_MARC21] = "MARC21", [SYNTAX_UNIMARC] = "UNIMARC", [SYNTAX_CCF] = "CCF"};
    char *leader = arena_strdup(marc->arena, marc->leader);
    if (syntax > SYNTAX_MARC21) /* Only MARC 21 defines these positions. */
        leader[LEADER_CODING] = leader[MARC_LEADER_LENGTH - 1] = ' ';
    xml_open(xml, "record");
    xml_attribute(xml, "xmlns", MARCXCHANGE_NAMESPACE);
    xml_attribute(xml, "format", names[syntax]);
    xml_attribute(xml, "type", "Bibliographic");
    xml_element(xml, "leader", leader);
    write_fields(marc, xml);
    xml_close(xml);
}
