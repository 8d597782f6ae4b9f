/* The search that an address stands for: its search box, advanced fields, facets and order. The
 * pages, /export and the API all read it here, so the same parameters give them the same list. */
#pragma once

#include "cql/facet.h"
#include "gateway/frontends/exchange.h"

enum { HITS_IN_PAGE = 10 };

/* It lasts as long as the exchange. */
typedef struct {
    exchange *exchange;
    parameters given;
    const database_settings *database;
    const database_settings *searched; /* That, or the part that the list is narrowed to. */
    heading_number heading; /* That of the subject directory, if it is narrowed to one. */
    const char *cql;        /* It is NULL if the form is empty. */
    size_t start;
    grouping group;
    work_id work; /* The work whose editions are listed, or 0. */
    correction_use correcting;
    const char *correction; /* The one that the address names; or NULL. */
    const char *list;       /* The name of the reader's list, which its links repeat; or NULL. */
    bool continues_list;    /* The address has brought that name. */
    const char *root;       /* What its links begin with. */
    const diag *problem;    /* Why the search cannot be made; or NULL. */
    const char *faulty;     /* The parameter, if the problem is that its value is wrong. */
} search_form;

search_form search_form_read(exchange *exchange);

/* Whether search_form_read() reads a parameter of that name. */
bool search_form_has_parameter(const char *name);

/* A parameter's value without needless white space; or NULL if nothing is left. */
const char *search_form_value(const search_form *form, const char *key);

/* What stands for the search box, which is `query` or else `cql`; or NULL. */
const char *search_form_box(const search_form *form);

/* The parameter of each advanced field in turn, and then NULL. */
const char *search_form_field(size_t index);

/* The order that `sort` names. It is "relevance" if that names none. */
const char *search_form_order(const search_form *form);

bool search_form_is_narrowed_by(const search_form *form, facet which);

/* Adds to the request what that many values of each facet will be counted from. */
void search_form_ask_for_facets(const search_form *form, size_t values, search_request *asked);

/* Gives the list a name, unless the address has brought one. */
void search_form_name_list(search_form *form);

/* Begins the search, of which `asked` gives only the positions. If the search is refused, this sets
 * the form's problem and returns NULL. */
pending_search *search_form_ask(search_form *form, search_request asked, page_fn *done,
                                void *context);

/* Fills in the request's database, query, caller, order, grouping, correction and list. It returns
 * the query, which the caller frees; or NULL if there is none. */
cql_query *search_form_fill(const search_form *form, search_request *asked, diag **problem);

/* Gives the form a copy of the problem, unless it has one. NULL says that the form is empty. */
void search_form_refuse(search_form *form, const diag *problem);

/* Does the same for a parameter that has a wrong value. */
void search_form_refuse_parameter(search_form *form, const char *name);

/* Has the form's links name the correction that the page is of, so that they go on with its list.
 */
void search_form_keep_correction(search_form *form, const result_page *page);

/* Counts the search that the page answers: see exchange_count_search(). */
void search_form_count(const search_form *form, search_protocol protocol, const result_page *page);

/* The words that were typed into the box and the fields, with that correction unless it is NULL. */
const char *search_form_words(const search_form *form, const char *correction);

/* The names of the sources that the list leaves out of its database, with spaces between them; or
 * "". */
const char *search_form_left_out(const search_form *form);

/* A link to `path` for the page of the list that starts at that position. */
const char *search_form_page_link(const search_form *form, const char *path, size_t start);

/* A link to `path` with the form's parameters, apart from its position and format. The parameters
 * to change follow, as names and values in turn and then NULL. A value of "" removes a parameter.
 */
const char *search_form_link(const search_form *form, const char *path, ...) G_GNUC_NULL_TERMINATED;
