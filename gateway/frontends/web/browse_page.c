/* /browse: authors, titles, subjects or call numbers in their order, each with a link to its hits.
 *
 * The links to the earlier and the later page have a parameter before.NAME or after.NAME for each
 * source, which says where in its own list that page ends or begins. */
#include "base/for_each.h"
#include "base/text/form.h"
#include "base/text/text.h"
#include "cql/lenient.h"
#include "cql/to_cql.h"
#include "gateway/frontends/web/causes.h"
#include "gateway/frontends/web/form_values.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/search/browsing/browse.h"

#include <string.h>

enum {
    HEADINGS_IN_PAGE = 20,
    LONGEST_FROM = 1000,
    /* Proxies refuse an address of more than 8 KB, and the gateway one with 200 parameters. */
    LONGEST_LINK = 7000,
    MOST_POSITIONS = 190,
};

typedef struct {
    const char *name;
    const char *index;
    cql_fields fields;
    const char *label;
    const char *heading;
    const char *refusal;
} browse_index;

static const browse_index indexes[] = {
    {"author", "dc.creator", 0, N_("Authors"), N_("Browse by author"),
     /* Translators: these begin with a library's name. */
     N_("%s cannot be browsed by author.")},
    {"title", "dc.title", 0, N_("Titles"), N_("Browse by title"),
     N_("%s cannot be browsed by title.")},
    {"subject", "dc.subject", 0, N_("Subjects"), N_("Browse by subject"),
     N_("%s cannot be browsed by subject.")},
    {"call-number", "callNumber", FIELD_BIT(CALL_NUMBER), N_("Call numbers"),
     N_("Browse by call number"), N_("%s cannot be browsed by call number.")},
};

typedef struct {
    exchange *exchange;
    const browse_index *by;
    browse_request request;
} browse_call;

/* ---- Links ---- */

static GString *new_link(const browse_call *call, const char *path, const char *name,
                         const char *value)
{
    GString *link = g_string_append(g_string_new(exchange_root(call->exchange)), path);
    form_add_to_address(link, name, value);
    form_add_to_address(link, "db", call->request.database->name);
    return link;
}

static const char *position_name(arena *arena, const source_settings *source, bool is_after)
{
    return arena_printf(arena, "%s.%s", is_after ? "after" : "before", source->name);
}

static json_t *page_link(const browse_call *call, const page_edge *edge, const char *direction)
{
    if (!edge->has_more)
        return json_null();
    arena *arena = call->exchange->arena;
    const GPtrArray *sources = call->request.database->sources;
    g_autoptr(GString) link = new_link(call, "/browse", "by", call->by->name);
    form_add_to_address(
        link, "from",
        arena_strndup(arena, edge->text, text_cut(edge->text, strlen(edge->text), LONGEST_FROM)));
    form_add_to_address(link, "go", direction);
    for (guint i = 0; i < MIN(sources->len, MOST_POSITIONS); i++) {
        heading_position at = edge->positions[i];
        size_t length = link->len;
        if (at.term)
            form_add_to_address(link, position_name(arena, sources->pdata[i], at.is_after),
                                at.term);
        if (link->len > LONGEST_LINK)
            g_string_truncate(link, length);
    }
    return json_string(link->str);
}

/* A word with a curly quote is left out, since the quote would be sent as a straight one. */
static const char *words_to_search(arena *arena, const char *term)
{
    g_auto(GStrv) words = g_strsplit(term, " ", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *straight = cql_lenient_straighten(*word, "\"");
        if (g_str_equal(straight, *word))
            text_append_item(kept, " ", *word);
    }
    return kept->len > 0 ? arena_strdup(arena, kept->str) : term;
}

static const char *clause_for(arena *arena, const char *index, const heading_term *term)
{
    g_autofree char *straight = cql_lenient_straighten(
        term->is_exact ? term->text : words_to_search(arena, term->text), "\"");
    return cql_clause_with_relation(arena, index, term->is_exact ? "==" : "all", straight);
}

/* The count is of records, so the list has a row for each edition. */
static json_t *hits_link(const browse_call *call, const listed_heading *heading)
{
    arena *arena = call->exchange->arena;
    g_autoptr(GString) query = g_string_new(NULL);
    FOR_EACH_IN (const heading_term, term, heading->terms, heading->term_count)
        text_append_item(query, " or ", clause_for(arena, call->by->index, term));
    g_autoptr(GString) link = new_link(call, "/", "query", query->str);
    form_add_to_address(link, "group", "none");
    return json_string(link->str);
}

/* ---- The page ---- */

static json_t *browse_values(const browse_call *call, const char *from)
{
    const exchange *exchange = call->exchange;
    json_t *choices = json_array();
    FOR_EACH_IN (const browse_index, each, indexes, G_N_ELEMENTS(indexes)) {
        g_autoptr(GString) link = new_link(call, "/browse", "by", each->name);
        json_array_append_new(choices, json_pack("{s:s, s:s, s:b}", "label",
                                                 translate(exchange->language, each->label), "link",
                                                 link->str, "is_chosen", each == call->by));
    }
    return json_pack("{s:s, s:s, s:s, s:o, s:o}", "heading",
                     translate(exchange->language, call->by->heading), "by", call->by->name, "from",
                     from, "indexes", choices, "databases",
                     form_databases(exchange->caller.config, call->request.database));
}

static json_t *list_headings(const browse_call *call, const heading_page *page)
{
    json_t *all = json_array();
    FOR_EACH_IN (const listed_heading, each, page->headings, page->count)
        json_array_append_new(
            all, json_pack("{s:o, s:o, s:o?}", "text", site_text(each->text), "link",
                           hits_link(call, each), "records",
                           each->records ? json_integer((json_int_t)each->records) : NULL));
    return all;
}

static const char *why_missing(const browse_call *call, const source_report *report)
{
    const exchange *exchange = call->exchange;
    if (report->state == SOURCE_OK)
        return NULL;
    return report->state == SOURCE_UNSUPPORTED
               ? translate_format(exchange->arena, exchange->language, call->by->refusal,
                                  source_title(report->source))
               : cause_of_shortfall(exchange, report);
}

static void on_page(void *context, const heading_page *page, const GPtrArray *reports)
{
    const browse_call *call = context;
    json_t *missing = json_array();
    bool has_failure = false;
    for (guint i = 0; i < reports->len; i++) {
        const source_report *report = reports->pdata[i];
        const char *why = why_missing(call, report);
        has_failure |= why && report->state != SOURCE_UNSUPPORTED;
        if (why)
            json_array_append_new(missing, site_text(why));
    }
    const heading_page_spec *asked = &call->request.page;
    json_t *values = browse_values(call, asked->is_backward ? "" : asked->from);
    json_object_update_new(values, json_pack("{s:o, s:b, s:b, s:o, s:o, s:o}", "headings",
                                             list_headings(call, page), "has_answer",
                                             json_array_size(missing) < reports->len, "has_failure",
                                             has_failure, "missing", missing, "earlier",
                                             page_link(call, &page->earlier, "earlier"), "later",
                                             page_link(call, &page->later, "")));
    site_reply(call->exchange, HTTP_OK, "browse", values);
}

/* ---- The request ---- */

static const browse_index *find_index(const char *name)
{
    FOR_EACH_IN (const browse_index, each, indexes, G_N_ELEMENTS(indexes))
        if (!name || g_str_equal(each->name, name))
            return each;
    return NULL;
}

static const heading_position *read_positions(const parameters *given, const GPtrArray *sources)
{
    arena *arena = given->arena;
    heading_position *positions = arena_array(arena, heading_position, sources->len + 1);
    for (guint i = 0; i < sources->len; i++) {
        const char *after = parameters_get(given, position_name(arena, sources->pdata[i], true));
        const char *before = parameters_get(given, position_name(arena, sources->pdata[i], false));
        positions[i] = (heading_position){text_tidy(arena, after ? after : before, NULL), after};
    }
    return positions;
}

/* Fills in the call, with defaults for what is wrong. Returns what that is, or NULL. */
static const char *read_request(browse_call *call)
{
    exchange *exchange = call->exchange;
    parameters given = {.arena = exchange->arena};
    http_message_read_form(exchange->http, &given);
    g_autoptr(diag) problem = given.problem;
    const char *name = parameters_get(&given, "db");
    const char *from = text_tidy(exchange->arena, parameters_get(&given, "from"), NULL);
    const char *direction = parameters_get(&given, "go");
    const browse_index *by = find_index(parameters_get(&given, "by"));
    const database_settings *database = config_database(exchange->caller.config, name ? name : "");
    call->by = by ? by : indexes;
    call->request = (browse_request){
        .database = database ? database : &exchange->caller.config->everything,
        .caller = exchange->caller.name,
        .index = call->by->index,
        .page = {HEADINGS_IN_PAGE, direction != NULL, call->by->fields, from ? from : ""}};
    call->request.positions = read_positions(&given, call->request.database->sources);
    if (problem || !by || !database || (direction && !g_str_equal(direction, "earlier")))
        return translate(exchange->language, "The address of this page is faulty. Begin again.");
    return from && strlen(from) > LONGEST_FROM
               ? translate(exchange->language, "That is too long. Type only the first words.")
               : NULL;
}

static void refuse(const browse_call *call, const char *fault)
{
    const char *from = call->request.page.from;
    json_t *values = browse_values(call, strlen(from) <= LONGEST_FROM ? from : "");
    json_object_set_new(values, "fault", json_string(fault));
    site_reply(call->exchange, HTTP_BAD_REQUEST, "browse", values);
}

/* The headings are in no result set, so what they will take is counted beforehand. */
static bool count_memory(const browse_call *call)
{
    enum { HEADING_MEMORY = 600 };
    size_t headings = (size_t)call->request.database->sources->len * HEADINGS_IN_PAGE;
    return http_message_hold(call->exchange->http, headings * HEADING_MEMORY, NULL, NULL);
}

void browse_page_serve(exchange *exchange)
{
    browse_call *call = arena_array(exchange->arena, browse_call, 1);
    call->exchange = exchange;
    const char *fault = read_request(call);
    if (fault) {
        refuse(call, fault);
        return;
    }
    if (!count_memory(call))
        return;
    g_autoptr(diag) problem = NULL;
    pending_search *pending =
        browse_begin(exchange->services->searcher, &call->request, on_page, call, &problem);
    if (pending)
        exchange_wait_for(exchange, pending);
    else
        refuse(call, cause_of_problem(exchange, problem));
}
