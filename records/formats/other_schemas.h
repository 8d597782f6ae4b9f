/* Records in schemas that some SRU servers offer alone. Their main elements are read, as DC. */
#pragma once

#include "base/xml/reader.h"
#include "records/dc/dc.h"

#define PICA_NAMESPACE "info:srw/schema/5/picaXML-v1.0"
#define ISAD_NAMESPACE "http://www.expertisecentrumdavid.be/xmlschemas/isad.xsd"

dc_record *pica_read(arena *arena, const xmlNode *element, GError **error);
dc_record *isad_read(arena *arena, const xmlNode *element, GError **error);
