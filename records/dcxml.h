/* Dublin Core records as XML. */
#pragma once

#include "base/xml_reader.h"
#include "base/xml_writer.h"
#include "records/dc.h"

#define DCXML_NAMESPACE "info:srw/schema/1/dc-schema"

/* Whether the element is a property of a record, which may itself have any name. */
bool dcxml_is_part(const xmlNode *element);

/* Qualified terms become the elements that they refine, and foreign ones descriptions. */
dc_record *dcxml_read(arena *arena, const xmlNode *element);

/* `link`, unless NULL, is added as a last identifier. */
void dcxml_write(const dc_record *dc, const char *link, xml_writer *xml);
