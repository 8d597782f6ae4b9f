/* Dublin Core records as XML. */
#pragma once

#include "base/xml/reader.h"
#include "base/xml/writer.h"
#include "records/dc/dc.h"

#define DCXML_NAMESPACE "info:srw/schema/1/dc-schema"

#define DC_ELEMENTS_NAMESPACE "http://purl.org/dc/elements/1.1/"

/* Whether the element is a property of a record, which may itself have any name. */
bool dcxml_is_part(const xmlNode *element);

/* Qualified terms become the elements that they refine, and foreign ones descriptions. */
dc_record *dcxml_read(arena *arena, const xmlNode *element);

/* Which element a child stands for; DC_COUNT if it is no term of DC. A lesser refinement, such as
 * a date of change, should follow the other values. */
dc_element dcxml_classify(const xmlNode *child, bool *lesser);

/* Declares the prefix dc on the open element, and writes the values inside it. */
void dcxml_write_content(const dc_record *dc, xml_writer *xml);

/* `link`, unless NULL, is added as a last identifier. */
void dcxml_write(const dc_record *dc, const char *link, xml_writer *xml);
