/* Puts a description's dates, languages and identifiers into one spelling each. */
#pragma once

#include "records/dc/dc.h"

/* Gives a copy in the same arena, without repeats and in a fixed order, that checking again does
 * not change. A value that is wrong is kept as it is, and adds a message, from that arena, to
 * `faults`. */
dc_record *description_check(const dc_record *dc, GPtrArray *faults);

/* What follows `label` in its first identifier that starts so; or NULL. */
const char *description_identifier(const dc_record *dc, const char *label);
