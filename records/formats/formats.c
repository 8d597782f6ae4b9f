#include "records/formats/formats.h"

#include "base/error.h"
#include "base/text/text.h"
#include "records/dc/dcxml.h"
#include "records/formats/ccf.h"
#include "records/formats/generated_marc.h"
#include "records/formats/isad.h"
#include "records/formats/mods.h"
#include "records/formats/oai_marc.h"
#include "records/formats/pica.h"
#include "records/formats/unimarc.h"
#include "records/marc/charset.h"
#include "records/marc/iso2709.h"
#include "records/marc/marcxml.h"
#include "records/marc/sound_iso2709.h"

static marc_syntax syntax_of(const record *self, const marc_record *marc)
{
    marc_syntax stated = self->original.format->syntax;
    return stated ? stated : unimarc_recognise(marc) ? SYNTAX_UNIMARC : SYNTAX_MARC21;
}

/* Makes `marc` the record's MARC view, converting it if it is not MARC 21. It is NULL if reading
 * has failed. */
static bool take_marc(record *self, marc_record *marc)
{
    if (!marc)
        return false;
    self->syntax = syntax_of(self, marc);
    self->other_marc = self->syntax == SYNTAX_MARC21 ? NULL : marc;
    self->marc = self->syntax == SYNTAX_UNIMARC ? unimarc_to_marc21(marc)
                 : self->syntax == SYNTAX_CCF   ? ccf_to_marc21(marc)
                                                : generated_marc_correct(marc);
    return true;
}

/* Gives NULL unless it is MARC 21 for a whole item, and needs no correction. Any other kind of
 * record is converted, or is known by fields that might have been left out. */
static marc_record *read_wanted_fields(const record *self, const char *bytes, size_t length)
{
    if (length < MARC_LEADER_LENGTH || strchr("ab", bytes[LEADER_LEVEL]) ||
        self->original.format->syntax > SYNTAX_MARC21)
        return NULL;
    marc_tags wanted = *self->wanted;
    marc_tags_add(&wanted, "042 245 880");
    marc_record *marc = sound_iso2709_read(self->arena, bytes, length, &wanted);
    return marc && marc_find(marc, "245") && !marc_is_generated(marc) ? marc : NULL;
}

static bool read_iso2709(record *self, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->original.bytes, &length);
    const char *charset = self->original.charset;
    bool may_be_sound = bytes && !charset_has_seven_bits(charset);
    marc_record *marc =
        may_be_sound && self->wanted ? read_wanted_fields(self, bytes, length) : NULL;
    self->is_partial = marc;
    if (may_be_sound && !marc)
        marc = sound_iso2709_read(self->arena, bytes, length, NULL);
    if (marc)
        return take_marc(self, marc);
    marc = iso2709_read(self->arena, bytes ? bytes : "", length, charset, error);
    if (!marc || charset || text_is_utf8(bytes, length) || charset_is_mostly_utf8(bytes, length))
        return take_marc(self, marc);

    /* UNIMARC declares its charset in its field 100, so such a record must be read a second
     * time. */
    bool is_unimarc = syntax_of(self, marc) == SYNTAX_UNIMARC;
    self->assumed_charset = is_unimarc ? unimarc_charset(marc) : "MARC-8";
    if (is_unimarc)
        marc = iso2709_read(self->arena, bytes, length, self->assumed_charset, error);
    return take_marc(self, marc);
}

static bool read_xml(record *self, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->original.bytes, &length);
    g_autoptr(xmlDoc) document = xml_parse(XML_KIND_OWN, bytes, length, NULL, error);
    return document &&
           self->original.format->read_element(self, xmlDocGetRootElement(document), error);
}

static bool read_marcxml(record *self, const xmlNode *element, GError **error)
{
    return take_marc(self, marcxml_read(self->arena, element, error));
}

static bool read_oai_marc(record *self, const xmlNode *element, GError **error)
{
    return take_marc(self, oai_marc_read(self->arena, element, error));
}

static bool read_mods(record *self, const xmlNode *element, GError **error)
{
    self->marc = mods_read(self->arena, element, error);
    return self->marc;
}

static void write_mods(record *self, const char *link, xml_writer *xml)
{
    mods_write(record_marc(self), link, xml);
}

static void write_marcxchange(record *self, const char *link, xml_writer *xml)
{
    (void)link;
    marcxchange_write(self->other_marc ? self->other_marc : record_marc(self), self->syntax, xml);
}

static void write_marcxml(record *self, const char *link, xml_writer *xml)
{
    marcxml_write(record_marc(self), link, xml);
}

static bool read_dc(record *self, const xmlNode *element, GError **error)
{
    self->dc = dcxml_read(self->arena, element);
    for (dc_element kind = 0; kind < DC_COUNT; kind++)
        if (self->dc->values[kind])
            return true;
    return self->original.id || error_fail(error, "all its elements are empty");
}

static bool take_dc(record *self, dc_record *dc, GError **error)
{
    self->dc = dc;
    return dc->values[DC_TITLE] || dc->values[DC_IDENTIFIER] ||
           error_fail(error, "it has neither a title nor an identifier");
}

static bool read_pica(record *self, const xmlNode *element, GError **error)
{
    return take_dc(self, pica_read(self->arena, element), error);
}

static bool read_isad(record *self, const xmlNode *element, GError **error)
{
    return take_dc(self, isad_read(self->arena, element), error);
}

static void write_dc(record *self, const char *link, xml_writer *xml)
{
    dcxml_write(record_dc(self), link, xml);
}

const record_format format_iso2709 = {
    .name = "marc",
    .title = "MARC in ISO 2709",
    .read_bytes = read_iso2709,
};

static const record_format iso2709_formats[] = {
    [SYNTAX_MARC21] = {"marc21", "MARC 21 in ISO 2709", read_iso2709, .syntax = SYNTAX_MARC21},
    [SYNTAX_UNIMARC] = {"unimarc", "UNIMARC in ISO 2709", read_iso2709, .syntax = SYNTAX_UNIMARC},
    [SYNTAX_CCF] = {"ccf", "CCF in ISO 2709", read_iso2709, .syntax = SYNTAX_CCF},
};

const record_format format_marcxml = {
    .name = "marcxml",
    .title = "MARC 21 in MARCXML",
    .read_bytes = read_xml,
    .schema = "info:srw/schema/1/marcxml-v1.1",
    .aliases =
        "marc marc21 marc21-xml marc21xml usmarc info:srw/schema/1/marcxml-1.1 " MARCXML_NAMESPACE,
    .element = "record",
    .collection = "collection",
    .namespace = MARCXML_NAMESPACE,
    .is_part = marcxml_is_part,
    .read_element = read_marcxml,
    .write = write_marcxml,
};

const record_format format_dc = {
    .name = "dc",
    .title = "Dublin Core",
    .read_bytes = read_xml,
    .schema = "info:srw/schema/1/dc-v1.1",
    .aliases = "dublincore oai_dc srw_dc http://purl.org/dc/elements/1.1/ " DCXML_NAMESPACE,
    .element = "dc",
    .collection = "dcCollection",
    .namespace = DCXML_NAMESPACE,
    .is_part = dcxml_is_part,
    .read_element = read_dc,
    .write = write_dc,
};

static const record_format format_marcxchange = {
    .name = "marcxchange",
    .title = "The source's own MARC, in MarcXchange",
    .read_bytes = read_xml,
    .schema = "info:srw/schema/9/marcxchange",
    .aliases = MARCXCHANGE_NAMESPACE,
    .element = "record",
    .collection = "collection",
    .namespace = MARCXCHANGE_NAMESPACE,
    .read_element = read_marcxml,
    .write = write_marcxchange,
};

static const record_format format_mods = {
    .name = "mods",
    .title = "MODS",
    .read_bytes = read_xml,
    .schema = "info:srw/schema/1/mods-v3.3",
    .aliases = "info:srw/schema/1/mods-v3.0 info:srw/schema/1/mods-v3.1 "
               "info:srw/schema/1/mods-v3.2 " MODS_NAMESPACE,
    .element = "mods",
    .collection = "modsCollection",
    .namespace = MODS_NAMESPACE,
    .read_element = read_mods,
    .write = write_mods,
};

static const record_format format_oai_marc = {
    .name = "oai_marc",
    .title = "MARC in OAI's XML",
    .read_bytes = read_xml,
    .element = "oai_marc",
    .namespace = OAI_MARC_NAMESPACE,
    .is_part = oai_marc_is_part,
    .read_element = read_oai_marc,
};

static const record_format format_pica = {
    .name = "picaxml",
    .title = "PICA+ in XML",
    .read_bytes = read_xml,
    .element = "record",
    .namespace = PICA_NAMESPACE,
    .read_element = read_pica,
};

static const record_format format_isad = {
    .name = "isad",
    .title = "ISAD(G) in XML",
    .read_bytes = read_xml,
    .element = "archivaldescription",
    .namespace = ISAD_NAMESPACE,
    .read_element = read_isad,
};

const record_format *const record_formats[] = {&format_marcxml,
                                               &format_dc,
                                               &format_mods,
                                               &format_marcxchange,
                                               &format_oai_marc,
                                               &format_pica,
                                               &format_isad,
                                               &format_iso2709,
                                               &iso2709_formats[SYNTAX_MARC21],
                                               &iso2709_formats[SYNTAX_UNIMARC],
                                               &iso2709_formats[SYNTAX_CCF],
                                               NULL};

const record_format *format_for_syntax(marc_syntax syntax)
{
    return syntax ? &iso2709_formats[syntax] : &format_iso2709;
}

bool format_is_iso2709(const record_format *format)
{
    return format->read_bytes == read_iso2709;
}

const record_format *format_for_output(const char *name)
{
    const record_format *format = format_named(name);
    return format && (format->write || format == &format_iso2709) ? format : NULL;
}

const record_format *format_named(const char *name)
{
    for (const record_format *const *format = record_formats; *format; format++)
        if (g_ascii_strcasecmp(name, (*format)->name) == 0)
            return *format;
    return NULL;
}

const record_format *format_for_schema(const char *name_or_uri)
{
    for (const record_format *const *format = record_formats; *format; format++)
        if ((*format)->schema && (text_is_one_of(name_or_uri, (*format)->name) ||
                                  text_is_one_of(name_or_uri, (*format)->schema) ||
                                  text_is_one_of(name_or_uri, (*format)->aliases)))
            return *format;
    return NULL;
}

const record_format *format_with_element(const xmlNode *element)
{
    for (const record_format *const *format = record_formats; *format; format++)
        if ((*format)->element && xml_is_named(element, (*format)->element) &&
            g_str_equal(xml_namespace(element), (*format)->namespace))
            return *format;
    return NULL;
}

const record_format *format_find(xmlNode *element, xmlNode **found)
{
    *found = element;
    const record_format *format = format_with_element(element);
    xmlNode *first = xmlFirstElementChild(element);
    for (xmlNode *child = first; child && !format; child = xmlNextElementSibling(child))
        format = format_with_part(child);
    for (xmlNode *child = first; child && !format; child = xmlNextElementSibling(child))
        format = format_find(child, found);
    return format;
}

const record_format *format_with_part(const xmlNode *element)
{
    for (const record_format *const *format = record_formats; *format; format++)
        if ((*format)->is_part && (*format)->is_part(element))
            return *format;
    return NULL;
}
