/* The search that a page's address stands for: its search box, advanced fields, facets and order.
 */
#pragma once

#include "gateway/frontends/web/site.h"

enum { HITS_IN_PAGE = 10 };

/* It lasts as long as the exchange. */
typedef struct {
    exchange *exchange;
    parameters given;
    const database_settings *database;
    const database_settings *searched; /* That, or one library's if the list is narrowed to it. */
    const char *cql;                   /* It is NULL if the form is empty. */
    size_t start;
    grouping group;
    work_id work; /* The work whose editions are listed, or 0. */
    correction_use correcting;
    const char *correction; /* The one that the address names; or NULL. */
    const char *list;       /* The name of the reader's list, which its links repeat; or NULL. */
    const char *fault;      /* Why the search cannot be made, in the reader's language; or NULL. */
} search_form;

search_form search_form_read(exchange *exchange);

/* Gives the list a name, unless the address has brought one. */
void search_form_name_list(search_form *form);

/* Begins the search, of which `asked` gives only the positions. If the search is refused, this sets
 * the form's fault and returns NULL. */
pending_search *search_form_ask(search_form *form, search_request asked, page_fn *done,
                                void *context);

/* Fills in the request's database, query, caller, order, grouping, correction and list. It returns
 * the query, which the caller frees; or NULL if there is none. */
cql_query *search_form_fill(const search_form *form, search_request *asked, diag **problem);

/* Makes the problem, which may be NULL, the form's fault unless that is set. It returns the fault.
 */
const char *search_form_refuse(search_form *form, const diag *problem);

/* Makes it the form's fault that the parameter has a wrong value. */
void search_form_refuse_parameter(search_form *form, const char *name);

/* Has the form's links name the correction that the page is of, so that they go on with its list.
 */
void search_form_keep_correction(search_form *form, const result_page *page);

/* Counts the search that the page answers: see exchange_count_search(). */
void search_form_count(const search_form *form, search_protocol protocol, const result_page *page);

/* The words that were typed into the box and the fields, with that correction unless it is NULL. */
const char *search_form_words(const search_form *form, const char *correction);

/* A link to `path` with the form's parameters, apart from its position and format. The parameters
 * to change follow, as names and values in turn and then NULL. A value of "" removes a parameter.
 */
const char *search_form_link(const search_form *form, const char *path, ...) G_GNUC_NULL_TERMINATED;

/* A link to the page of the list that starts at that position. */
const char *search_form_page_link(const search_form *form, size_t start);

/* What the form's template needs. */
json_t *search_form_values(const search_form *form);

/* Returns the values for the links that change the order or the grouping. */
json_t *search_form_choices(const search_form *form);

/* The databases to choose from; none if there is only one source. */
json_t *search_form_databases(const config *config, const database_settings *chosen);
