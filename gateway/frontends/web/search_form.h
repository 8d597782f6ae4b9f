/* The search that a page's address stands for: its box, its advanced fields, its facets and order.
 */
#pragma once

#include "gateway/frontends/web/site.h"
#include "gateway/search/facets.h"

enum { HITS_IN_PAGE = 10 };

/* It lasts as long as the exchange. */
typedef struct {
    exchange *exchange;
    parameters given;
    const database_settings *database;
    const char *cql; /* NULL if nothing is asked */
    size_t start;
    const char *fault; /* why it cannot be asked; or NULL */
} search_form;

search_form search_form_read(exchange *exchange);

/* `asked` has its positions, and the rest is filled in. NULL, with the fault set, if it is refused.
 */
pending_search *search_form_ask(search_form *form, search_request asked, page_fn *done,
                                void *context);

/* Its two halves. The first fills the request in, and gives its query for the caller to free; or
 * NULL. The second then sets the fault, unless there is one, and returns it. */
cql_query *search_form_fill(const search_form *form, search_request *asked, diag **problem);
const char *search_form_refuse(search_form *form, const diag *problem);

/* The same search at `path`, from its start, with the parameters that follow changed: names and
 * values in turn, and then NULL. A value of "" removes one. */
const char *search_form_link(const search_form *form, const char *path, ...) G_GNUC_NULL_TERMINATED;

/* The parameter that narrows by a facet. */
const char *search_form_facet_key(facet which);

/* What the form's template needs. */
json_t *search_form_values(const search_form *form);

/* The databases to choose from; none if there is only one source. */
json_t *search_form_databases(const config *config, const database_settings *chosen);
