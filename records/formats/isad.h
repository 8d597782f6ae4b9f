/* Reads ISAD(G) archival descriptions as Dublin Core. Some SRU servers offer no other schema. */
#pragma once

#include "base/xml/reader.h"
#include "records/dc/dc.h"

#define ISAD_NAMESPACE "http://www.expertisecentrumdavid.be/xmlschemas/isad.xsd"

/* Reads the main elements only. The result may be empty. */
dc_record *isad_read(arena *arena, const xmlNode *element);
