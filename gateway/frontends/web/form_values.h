/* The search form as the pages show it. */
#pragma once

#include "gateway/frontends/search_form.h"
#include "gateway/frontends/web/site.h"

/* Why the search cannot be made, in the reader's language; or NULL. */
const char *form_fault(const search_form *form);

/* What the form's template needs. */
json_t *form_values(const search_form *form);

/* Returns the values for the links that change the order or the grouping. */
json_t *form_choices(const search_form *form);

/* The databases to choose from; none if there is only one source. */
json_t *form_databases(const config *config, const database_settings *chosen);

/* The label of the form's `heading` in the reader's language. The form must have one. */
const char *form_heading_label(const search_form *form);
