/* MARC records as MARCXML. */
#pragma once

#include "base/xml/reader.h"
#include "base/xml/writer.h"
#include "records/marc/marc.h"

#define MARCXML_NAMESPACE "http://www.loc.gov/MARC21/slim"
#define MARCXCHANGE_NAMESPACE "info:lc/xmlns/marcxchange-v1"

/* Whether the element is one of those inside a record. Exports often lack the namespace. */
bool marcxml_is_part(const xmlNode *element);

marc_record *marcxml_read(arena *arena, const xmlNode *element, GError **error);

/* `link`, unless NULL, is added as a last 856. */
void marcxml_write(const marc_record *marc, const char *link, xml_writer *xml);

/* What stands inside the record's element. */
void marcxml_write_content(const marc_record *marc, xml_writer *xml);

/* The same elements, for a record in any MARC, to which nothing is added. */
void marcxchange_write(const marc_record *marc, marc_syntax syntax, xml_writer *xml);
