/* MARC records in the exchange format of ISO 2709. */
#pragma once

#include "records/marc/marc.h"

/* Reads one record. `charset` is the source's, or NULL: see charset.h. */
marc_record *iso2709_read(arena *arena, const char *bytes, size_t length, const char *charset,
                          GError **error);

/* Appends the record in UTF-8, unless it is too long for the format. */
bool iso2709_write(const marc_record *marc, GString *out, GError **error);

/* Finds the next record at or after `*start`, which it moves there, and returns where the record
 * ends. A damaged record ends where the next one begins. At the end both are `end`. */
const char *iso2709_next(const char **start, const char *end);
