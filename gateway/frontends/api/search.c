/* /api/search: one page of the list that the search page shows for the same parameters. */
#include "base/text/text.h"
#include "gateway/frontends/api/api.h"
#include "gateway/frontends/api/facets.h"
#include "gateway/frontends/api/problem.h"
#include "gateway/frontends/api/request.h"
#include "gateway/frontends/hit_view.h"
#include "gateway/frontends/list_json.h"
#include "gateway/frontends/narrowing.h"
#include "gateway/frontends/page_reply.h"

enum { USUAL_FACET_VALUES = 10, MOST_FACET_VALUES = 100 };

typedef struct {
    search_form form;
    size_t count;
    size_t facet_values;
    link_resolver resolver;
    guint next; /* The index of the next hit to write. */
} search_call;

/* ---- The reply ---- */

/* A link to the search with that value of `correct`. */
static const char *correction_link(const search_form *form, const char *value)
{
    return search_form_link(form, SEARCH_PATH, "list", "", "work", "", "correct", value, NULL);
}

static json_t *links_of(const search_call *call, const result_page *page)
{
    const search_form *form = &call->form;
    const page_correction *correction = &page->correction;
    size_t next = page->start + page->hits->len;
    bool has_next = page->hits->len > 0 && next <= page->total;
    bool has_previous = page->start > 1 && call->count > 0;
    bool is_suggested = correction->changes && !correction->is_applied;
    return json_pack("{s:s, s:s*, s:s*, s:s*, s:s*}", "self",
                     search_form_page_link(form, SEARCH_PATH, page->start), "next",
                     has_next ? search_form_page_link(form, SEARCH_PATH, next) : NULL, "previous",
                     has_previous
                         ? search_form_page_link(form, SEARCH_PATH,
                                                 page->start - MIN(page->start - 1, call->count))
                         : NULL,
                     "uncorrected", correction->is_applied ? correction_link(form, "no") : NULL,
                     "corrected", is_suggested ? correction_link(form, correction->changes) : NULL);
}

static json_t *summary_of(const search_call *call, const result_page *page)
{
    const search_form *form = &call->form;
    json_t *summary = list_json_summary(page);
    if (page->correction.changes)
        json_object_set_new(json_object_get(summary, "correction"), "words",
                            json_string(search_form_words(form, page->correction.changes)));
    json_object_update_new(summary,
                           json_pack("{s:s, s:I, s:I, s:b, s:o}", "query", form->cql, "start",
                                     (json_int_t)page->start, "hits", (json_int_t)page->hit_total,
                                     "rerun", page->set.rerun, "links", links_of(call, page)));
    if (call->facet_values > 0 && !form->work)
        json_object_set_new(summary, "facets", api_facets(form, page, call->facet_values));
    api_add_token(form->exchange, summary);
    return summary;
}

static bool write_next(void *context)
{
    search_call *call = context;
    const result_page *page = call->form.exchange->page;
    GString *reply = call->form.exchange->http->reply;
    guint index = call->next++;
    if (index == 0)
        list_json_begin(reply);
    if (index < page->hits->len)
        list_json_add(reply, hit_view_row_as_json(page, index, call->resolver), index == 0);
    else
        list_json_end(reply, summary_of(call, page));
    return index < page->hits->len;
}

static void on_page(void *context, const result_page *page)
{
    search_call *call = context;
    exchange *exchange = call->form.exchange;
    search_form_count(&call->form, PROTOCOL_API, page);
    if (page->problems->len > 0) {
        problem_send_page(exchange, page);
        return;
    }
    search_form_keep_correction(&call->form, page);
    exchange_add_state_headers(exchange, page);
    http_message_begin(exchange->http, HTTP_OK, JSON_TYPE);
    page_reply_write(exchange, page, (page_writer){write_next, NULL, call, false});
}

/* ---- The request ---- */

static bool is_parameter(const char *name)
{
    return search_form_has_parameter(name) || text_is_one_of(name, "count facets format");
}

static void read_number(search_form *form, const char *name, size_t most, size_t *number)
{
    const char *text = search_form_value(form, name);
    if (text && !text_to_count(text, number))
        search_form_refuse_parameter(form, name);
    *number = MIN(*number, most);
}

static void check_choice(search_form *form, const char *name, const char *expected)
{
    const char *text = search_form_value(form, name);
    if (text && !g_str_equal(text, expected))
        search_form_refuse_parameter(form, name);
}

static void read_request(search_call *call)
{
    search_form *form = &call->form;
    g_autoptr(diag) problem = NULL;
    if (!api_check_names(&form->given, is_parameter, &problem))
        search_form_refuse(form, problem);
    read_number(form, "count", form->exchange->caller.config->limits.page_size, &call->count);
    read_number(form, "facets", MOST_FACET_VALUES, &call->facet_values);
    check_choice(form, "sort", search_form_order(form));
    check_choice(form, "format", "json");
    if (!form->cql)
        diag_set(&problem, DIAG_PARAMETER_MISSING, "query",
                 "give query, cql, or a field such as title");
    if (problem)
        search_form_refuse(form, problem);
}

static const char *advice_on(const char *parameter)
{
    static const char *const advice[][2] = {
        {"start", "a whole number from 1"},
        {"count facets", "a whole number from 0"},
        {"group", "works or none"},
        {"work", "the id of a work in the list"},
        {"sort", "relevance, newest, oldest, title or creator"},
        {"correct", "yes, no, or what a link has given"},
        {"cql", "left out if there is a query"},
        {"format", "json"},
        {HEADING_KEY, "a heading of the subject directory, in a database that has its resources"},
        {WITHOUT_KEY, "the names of some of the database's sources, but not of all"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(advice); i++)
        if (text_is_one_of(parameter, advice[i][0]))
            return advice[i][1];
    return "the name of one of the database's sources";
}

static void refuse(const search_form *form)
{
    g_autoptr(diag) advised = form->faulty
                                  ? diag_new(DIAG_PARAMETER_VALUE, form->faulty, "%s must be %s",
                                             form->faulty, advice_on(form->faulty))
                                  : NULL;
    problem_send(form->exchange, advised ? advised : form->problem);
}

void api_search_serve(exchange *exchange)
{
    if (exchange->http->body->len > 0 &&
        http_message_has_type(exchange->http, "multipart/form-data application/json")) {
        problem_send_status(exchange, HTTP_BAD_MEDIA_TYPE,
                            "Send a form as application/x-www-form-urlencoded.");
        return;
    }
    search_call *call = arena_array(exchange->arena, search_call, 1);
    *call = (search_call){.form = search_form_read(exchange),
                          .count = HITS_IN_PAGE,
                          .facet_values = USUAL_FACET_VALUES};
    search_form *form = &call->form;
    form->root = exchange->http->base_url;
    call->resolver = exchange_resolver(exchange, form->database);
    read_request(call);
    search_form_name_list(form);
    search_request asked = {.start = form->start,
                            .count = call->count,
                            .with_editions = true,
                            .takes_known_editions = true};
    search_form_ask_for_facets(form, call->facet_values, &asked);
    pending_search *search = search_form_ask(form, asked, on_page, call);
    if (search)
        exchange_wait_for(exchange, search);
    else
        refuse(form);
}
