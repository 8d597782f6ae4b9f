/* Writes a list of hits as JSON, a hit at a time, for `srugate search` and the API. docs/api.md
 * gives the form. The records come first, since the count is best known after the last of them. */
#pragma once

#include "gateway/search/result_page.h"

#include <jansson.h>

void list_json_begin(GString *out);

/* Adds what hit_view_row_as_json() gives, and takes it over. */
void list_json_add(GString *out, json_t *row, bool is_first);

/* The members that follow the records: the count, the sources' states and any correction. */
json_t *list_json_summary(const result_page *last);

/* Ends the list with those members, and takes them over. */
void list_json_end(GString *out, json_t *summary);

/* How each source has fared. `reports` is an array of source_report. */
json_t *list_json_sources(const GPtrArray *reports);
