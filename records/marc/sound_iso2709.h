/* Reads ISO 2709 that needs no repair and no conversion, in one pass over its bytes. Most records
 * are such, and reading them is much of a search's work. iso2709.h reads all records, and gives the
 * same result for these. */
#pragma once

#include "records/marc/marc_tags.h"

/* Gives NULL unless the record is sound, and its text is ASCII or UTF-8. The result points into the
 * bytes. Unless `wanted` is NULL, data fields with other tags are checked and left out. */
marc_record *sound_iso2709_read(arena *arena, const char *bytes, size_t length,
                                const marc_tags *wanted);
