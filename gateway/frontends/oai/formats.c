#include "gateway/frontends/oai/formats.h"

#include "records/dc/dcxml.h"
#include "records/formats/oai_marc.h"
#include "records/marc/marcxml.h"

#define MARCXML_SCHEMA "http://www.loc.gov/standards/marcxml/schema/MARC21slim.xsd"

static void write_dc(record *record, xml_writer *xml)
{
    dcxml_write_content(record_dc(record), xml);
}

static void write_marcxml(record *record, xml_writer *xml)
{
    marcxml_write_content(record_marc(record), xml);
}

static void write_oai_marc(record *record, xml_writer *xml)
{
    oai_marc_write_content(record_marc(record), xml);
}

/* MARCXML goes by both of its common names. */
const oai_format oai_formats[] = {
    {"oai_dc", "http://www.openarchives.org/OAI/2.0/oai_dc/",
     "http://www.openarchives.org/OAI/2.0/oai_dc.xsd", "oai_dc:dc", "xmlns:oai_dc", write_dc},
    {"marc21", MARCXML_NAMESPACE, MARCXML_SCHEMA, "record", "xmlns", write_marcxml},
    {"marcxml", MARCXML_NAMESPACE, MARCXML_SCHEMA, "record", "xmlns", write_marcxml},
    {"oai_marc", OAI_MARC_NAMESPACE, OAI_MARC_NAMESPACE ".xsd", "oai_marc", "xmlns",
     write_oai_marc},
    {0},
};

const oai_format *oai_format_find(const char *prefix)
{
    for (const oai_format *each = oai_formats; each->prefix; each++)
        if (g_str_equal(each->prefix, prefix))
            return each;
    return NULL;
}

void oai_format_write(const oai_format *format, record *record, xml_writer *xml)
{
    xml_open(xml, format->element);
    xml_attribute(xml, format->declaration, format->namespace);
    xml_attribute(xml, "xmlns:xsi", XSI_NAMESPACE);
    xml_attribute(xml, "xsi:schemaLocation",
                  arena_printf(record->arena, "%s %s", format->namespace, format->schema));
    format->write_content(record, xml);
    xml_close(xml);
}
