/* MARC records as MARCXML. */
#pragma once

#include "base/xml_reader.h"
#include "base/xml_writer.h"
#include "records/marc.h"

#define MARCXML_NAMESPACE "http://www.loc.gov/MARC21/slim"

/* Whether the element is one of those inside a record. Exports often lack the namespace. */
bool marcxml_is_part(const xmlNode *element);

marc_record *marcxml_read(arena *arena, const xmlNode *element, GError **error);

/* `link`, unless NULL, is added as a last 856. */
void marcxml_write(const marc_record *marc, const char *link, xml_writer *xml);
