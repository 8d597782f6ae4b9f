/* A hit as the values of a page's template. */
#pragma once

#include "gateway/frontends/hit_view.h"
#include "gateway/frontends/web/form_values.h"

/* Enough to know the hit by, for a preview. */
json_t *hit_values_brief(const exchange *exchange, const hit_view *view);

/* Adds its holders, its COinS and its links. A record's own link is given only if it is http or
 * https. */
json_t *hit_values(const search_form *form, const hit_view *view);

/* The link to the editions of the work that a hit leads, with their number; or JSON's null if it
 * can have no others. `work` may be NULL. */
json_t *hit_values_editions(const search_form *form, const result_page *page,
                            const page_work *work);

/* The link to its page, or with a `format` other than "" to its file. The link names a holder too,
 * in case the hit is no longer at that position when it is followed. */
const char *hit_link(const search_form *form, const hit_view *view, const char *format);
