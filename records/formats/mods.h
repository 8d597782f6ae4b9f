/* Reads MODS records into MARC 21, and writes them from it. */
#pragma once

#include "base/xml/reader.h"
#include "base/xml/writer.h"
#include "records/marc/marc.h"

#define MODS_NAMESPACE "http://www.loc.gov/mods/v3"

marc_record *mods_read(arena *arena, const xmlNode *element, GError **error);

/* `link`, unless NULL, is added as a last location. */
void mods_write(const marc_record *marc, const char *link, xml_writer *xml);
