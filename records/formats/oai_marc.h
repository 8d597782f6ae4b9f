/* MARC in the XML of OAI-PMH 1.x, which older repositories still give. */
#pragma once

#include "base/xml/reader.h"
#include "base/xml/writer.h"
#include "records/marc/marc.h"

#define OAI_MARC_NAMESPACE "http://www.openarchives.org/OAI/1.1/oai_marc"

bool oai_marc_is_part(const xmlNode *element);
marc_record *oai_marc_read(arena *arena, const xmlNode *element, GError **error);

/* The attributes and content of an open oai_marc element. Its schema is narrower than MARC: a tag
 * with letters becomes 887, a subfield code that is a sign 9, and " in a control field '. */
void oai_marc_write_content(const marc_record *marc, xml_writer *xml);
