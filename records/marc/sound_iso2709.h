/* Reads ISO 2709 that needs no repair and no conversion, in one pass over its bytes. Most records
 * are such, and reading them is much of a search's work. iso2709.h reads all records, and gives the
 * same result for these. */
#pragma once

#include "records/marc/marc.h"

/* Gives NULL unless the record is sound, and its text is ASCII or UTF-8. The result points into the
 * bytes. */
marc_record *sound_iso2709_read(arena *arena, const char *bytes, size_t length);
