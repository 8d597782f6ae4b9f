/* The facets beside a list, and the filters that it has been narrowed by, for their templates. */
#pragma once

#include "gateway/frontends/web/form_values.h"

enum { FACET_VALUES = 6 };

json_t *facet_values(const search_form *form, const result_page *page);
