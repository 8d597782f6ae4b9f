/* Reads and writes MARC records in the exchange format of ISO 2709. A record is a leader of 24
 * bytes, a directory with the tag, length and offset of each field, and then the fields. A damaged
 * record is read if its fields can still be told apart. */
#pragma once

#include "records/marc/marc.h"

/* Reads one record. `charset` is the one that is configured for the source, or NULL. charset.h
 * tells how it is used. */
marc_record *iso2709_read(arena *arena, const char *bytes, size_t length, const char *charset,
                          GError **error);

/* Appends the record in UTF-8. Fails if it is too long for the format. */
bool iso2709_write(const marc_record *marc, GString *out, GError **error);

/* Moves `*start` to the next record, and returns where that record ends. A damaged record ends
 * where the next one begins. If no record is left, `*start` and the result are both `end`. */
const char *iso2709_next(const char **start, const char *end);
