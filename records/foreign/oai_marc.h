/* MARC in the XML of OAI-PMH 1.x, which older repositories still give. */
#pragma once

#include "base/xml_reader.h"
#include "records/marc.h"

#define OAI_MARC_NAMESPACE "http://www.openarchives.org/OAI/1.1/oai_marc"

bool oai_marc_is_part(const xmlNode *element);
marc_record *oai_marc_read(arena *arena, const xmlNode *element, GError **error);
