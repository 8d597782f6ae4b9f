/* The forms in which a description, in qualified Dublin Core, is written. */
#pragma once

#include "records/dc/dc.h"

#include <jansson.h>

#define DESCRIPTION_FORMS "dc html xhtml rdf marcxml json"

/* Appends `count` descriptions as one document in one of those forms; JSON has a line for each.
 * With `is_simple`, qualifiers and suggestions are left out. */
void descriptions_write(dc_record *const *descriptions, size_t count, const char *form,
                        bool is_simple, GString *out);

json_t *description_to_json(const dc_record *description);

/* Anything that is not in that form is passed over. */
dc_record *description_from_json(arena *arena, const json_t *json);
