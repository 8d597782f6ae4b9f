/* Fills the gaps in an address such as https://example.org/{issn}/{volume}/{issue?}. A gap's name
 * is one of openurl_keys, or year, openurl (a whole query), id, url, title_id or title_url. A gap
 * with ? is optional. Values are percent-encoded, and a citation cannot change the host. */
#pragma once

#include "records/citation/citation.h"

/* The values for the gaps that a citation does not fill. Each may be NULL. */
typedef struct {
    const char *id;
    const char *url;
    const char *title_id;
    const char *title_url; /* At the start of a template, this is not percent-encoded. */
} link_values;

bool link_template_check(const char *template, GError **error);

/* Returns NULL if a gap that is not optional has no value. `cited` may be NULL. */
const char *link_template_fill(arena *arena, const char *template, const citation *cited,
                               link_values more);

/* Fills a template as though every gap were optional. This suits the address of a form. */
const char *link_template_fill_all(arena *arena, const char *template, const citation *cited);
