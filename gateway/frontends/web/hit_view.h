/* A hit as the values of a template. Links from a record are given only if they are http or https.
 */
#pragma once

#include "gateway/frontends/web/search_form.h"

/* Enough to know it by, for a preview. */
json_t *hit_view_brief(record *record);

/* With its holders, its links and its COinS. */
json_t *hit_view(const search_form *form, const hit *hit, record *record, size_t position);

/* The link to its page, or to its file unless `format` is "". It has a holder to know it by, in
 * case it is no longer at that position. */
const char *hit_view_link(const search_form *form, const hit *hit, size_t position,
                          const char *format);
