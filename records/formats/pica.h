/* Reads PICA+ in XML as Dublin Core. Some SRU servers offer no other schema. */
#pragma once

#include "base/xml/reader.h"
#include "records/dc/dc.h"

#define PICA_NAMESPACE "info:srw/schema/5/picaXML-v1.0"

/* Reads the main elements only. The result may be empty. */
dc_record *pica_read(arena *arena, const xmlNode *element);
