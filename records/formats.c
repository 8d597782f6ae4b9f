#include "records/formats.h"

#include "base/text.h"
#include "records/dcxml.h"
#include "records/iso2709.h"
#include "records/marcxml.h"

static bool read_iso2709(record *self, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->original.bytes, &length);
    self->marc =
        iso2709_read(self->arena, bytes ? bytes : "", length, self->original.charset, error);
    return self->marc;
}

static bool read_xml(record *self, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->original.bytes, &length);
    g_autoptr(xmlDoc) document = xml_parse(bytes, length, NULL, error);
    return document &&
           self->original.format->read_element(self, xmlDocGetRootElement(document), error);
}

static bool read_marcxml(record *self, const xmlNode *element, GError **error)
{
    self->marc = marcxml_read(self->arena, element, error);
    return self->marc;
}

static void write_marcxml(record *self, const char *link, xml_writer *xml)
{
    marcxml_write(record_marc(self), link, xml);
}

static bool read_dc(record *self, const xmlNode *element, GError **error)
{
    self->dc = dcxml_read(self->arena, element, error);
    return self->dc;
}

static void write_dc(record *self, const char *link, xml_writer *xml)
{
    dcxml_write(record_dc(self), link, xml);
}

const record_format format_iso2709 = {
    .name = "marc",
    .title = "MARC 21 in ISO 2709",
    .read_bytes = read_iso2709,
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

const record_format *const record_formats[] = {&format_marcxml, &format_dc, &format_iso2709, NULL};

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

const record_format *format_with_part(const xmlNode *element)
{
    for (const record_format *const *format = record_formats; *format; format++)
        if ((*format)->is_part && (*format)->is_part(element))
            return *format;
    return NULL;
}
