/* Addresses with gaps, such as https://example.org/{issn}/{volume}/{issue?}. A gap is named by one
 * of openurl_keys, or is year, openurl (a whole context), id, url, title_id or title_url. Its value
 * is percent-encoded, and cannot reach the host. */
#pragma once

#include "records/citation/citation.h"

/* What the gaps that are not a citation's stand for. Each may be NULL. */
typedef struct {
    const char *id;
    const char *url;
    const char *title_id;
    const char *title_url; /* it alone is not encoded, and may start a template */
} link_values;

bool link_template_check(const char *template, GError **error);

/* NULL if a gap without ? has no value. `cited` may be NULL. */
const char *link_template_fill(arena *arena, const char *template, const citation *cited,
                               link_values more);

/* The same with every gap optional, as a form needs. */
const char *link_template_fill_all(arena *arena, const char *template, const citation *cited);
