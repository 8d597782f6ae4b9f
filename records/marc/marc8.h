/* Writes text in MARC-8, without loss. A character that MARC-8 lacks becomes a reference such as
 * &#x1F4DA;, as MARC 21 prescribes. charset.h reads it back. */
#pragma once

#include "records/marc/marc.h"

/* `text` is clean text, or NULL. The result is in the arena, or is `text` itself. */
const char *marc8_from_text(arena *arena, const char *text);

/* Converts every text of the record, and marks its leader. After that, the record can only be given
 * to iso2709_write(). */
void marc8_convert_record(marc_record *marc);
