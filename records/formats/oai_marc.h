/* Reads and writes oai_marc, the XML for MARC of OAI-PMH 1.x, which older repositories still
 * give. */
#pragma once

#include "base/xml/reader.h"
#include "base/xml/writer.h"
#include "records/marc/marc.h"

#define OAI_MARC_NAMESPACE "http://www.openarchives.org/OAI/1.1/oai_marc"

bool oai_marc_is_part(const xmlNode *element);
marc_record *oai_marc_read(arena *arena, const xmlNode *element, GError **error);

/* Writes the attributes and the content of an open oai_marc element. Its schema allows less than
 * MARC does. A tag with letters becomes 887 or 009, a subfield code that is a sign becomes 9, and a
 * double quote in a control field becomes a single one. */
void oai_marc_write_content(const marc_record *marc, xml_writer *xml);
