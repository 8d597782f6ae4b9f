/* A list's facets in JSON, each value with the link that narrows the list to it. */
#pragma once

#include "gateway/frontends/search_form.h"

#include <jansson.h>

/* Gives up to `most` values of each facet, but every library. */
json_t *api_facets(const search_form *form, const result_page *page, size_t most);
