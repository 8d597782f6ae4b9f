/* Checks a description, and puts its dates, languages and identifiers into their standard forms. */
#pragma once

#include "records/dc/dc.h"

/* Returns a copy in the same arena, without repeats and in a fixed order. Checking the copy again
 * does not change it. A wrong value is kept as it is, and a message about it, which is also in the
 * arena, is added to `faults`. */
dc_record *description_check(const dc_record *dc, GPtrArray *faults);

/* Returns what follows a label such as "md5:" in the first identifier that has it; or NULL. */
const char *description_identifier(const dc_record *dc, const char *label);
