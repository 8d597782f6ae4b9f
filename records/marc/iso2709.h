/* Reads and writes MARC records in the exchange format of ISO 2709. A record is a leader of 24
 * bytes, a directory with the tag, length and offset of each field, and then the fields. A damaged
 * record is read if its fields can still be told apart. */
#pragma once

#include "records/marc/marc.h"

enum {
    ISO2709_END_OF_RECORD = 0x1D,
    ISO2709_END_OF_FIELD = 0x1E,
    ISO2709_DELIMITER = 0x1F, /* It comes before each subfield's code. */
    ISO2709_ENTRY_SIZE = 12, /* The bytes of one field's tag, length and offset in the directory. */
};

/* Reads one record. `charset` is the one that is configured for the source, or NULL. charset.h
 * tells how it is used. */
marc_record *iso2709_read(arena *arena, const char *bytes, size_t length, const char *charset,
                          GError **error);

/* Appends the record in UTF-8. Fails if it is too long for the format. */
bool iso2709_write(const marc_record *marc, GString *out, GError **error);

/* Makes `out` a record with that leader and those fields. Each is a GString of the tag and then the
 * bytes of the field. Returns false if it is too long for the format. The numbers that do not fit
 * are then zeros, and only iso2709_read() can read it. */
bool iso2709_assemble(const char *leader, const GPtrArray *fields, GString *out);

/* Moves `*start` to the next record, and returns where that record ends. A damaged record ends
 * where the next one begins. If no record is left, `*start` and the result are both `end`. */
const char *iso2709_next(const char **start, const char *end);
