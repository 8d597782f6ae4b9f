/* Writes the description of a document, which is qualified Dublin Core, as XML, HTML meta tags,
 * RDF, MARCXML or JSON. The JSON can be read back. */
#pragma once

#include "records/dc/dc.h"

#include <jansson.h>

#define DESCRIPTION_FORMS "dc html xhtml rdf marcxml json"

/* Appends `count` descriptions as one document. `form` is one of DESCRIPTION_FORMS. JSON has a line
 * for each description. With `is_simple`, qualifiers and suggestions are left out. */
void descriptions_write(dc_record *const *descriptions, size_t count, const char *form,
                        bool is_simple, GString *out);

json_t *description_to_json(const dc_record *description);

/* Reads what description_to_json() wrote, and ignores anything else. */
dc_record *description_from_json(arena *arena, const json_t *json);
