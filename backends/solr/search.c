/* The back end for Solr. A fetch sends requests until it has its records.
 *
 * The first positions are asked for by number. Further on that is costly, since each shard must
 * send the ids of all the hits before them. There a request reads on from a cursor mark. A position
 * that has no mark is reached from the nearest mark before it, by asking for the ids between the
 * two. */
#include "backends/solr/backend.h"
#include "backends/solr/record_fields.h"
#include "backends/solr/replies.h"
#include "backends/solr/requests.h"
#include "backends/solr/server.h"
#include "base/for_each.h"

enum { LAST_BY_NUMBER = 1000, MOST_IDS = 10000 };

typedef struct {
    size_t skipped; /* How many hits stand before it. */
    const char *text;
} cursor_mark;

typedef struct {
    cursor cursor;
    solr_server *server;
    arena *arena;
    cql_query *query;
    const cql_node *tested;
    sort_order order;
    size_t sort_limit;
    facet_selection facets;

    solr_layout *layout; /* The search keeps the one that it was translated with; NULL till then. */
    char *text;          /* The query in Solr's language. */
    GPtrArray *controls; /* Those that it depends on, and that have not been run. */
    GArray *marks;
    enum { UNDATED_UNKNOWN, UNDATED_IN_PLACE, UNDATED_FIRST } undated;
    size_t page_size;
    size_t hits;
    size_t reachable;
    bool partial;

    /* The rest is about the fetch that is under way. */
    source_request *request;
    size_t next; /* The positions from `next` to `last` are still to be fetched. */
    size_t last;
    bool counted; /* A reply in this fetch has given `hits`. */
    batch batch;
    batch_fn *done;
    void *context;
} solr_search;

/* A reply that is being read. It may outlive the search, if that is cancelled. */
typedef struct {
    solr_search *search;
    solr_page_spec spec;
    size_t skipped;
    bool has_mark;
    solr_page page;
    size_t size;
} unread_reply;

static void ask(solr_search *search);

/* Solr's year for a record may not be the one that srugate reads in it. An order by years lets the
 * gateway put such a record in its place or report it, where any other would end the list. */
static bool sorts_by_years(const solr_search *search)
{
    return search->layout && search->order.count == 1 &&
           search->order.keys->field == FILE_BY_DATE &&
           solr_can_sort(search->layout, &search->order);
}

static void finish(solr_search *search, diag *problem)
{
    g_auto(batch) result = search->batch;
    result.problem = problem;
    result.hits = search->hits;
    result.reachable = search->reachable;
    result.partial = search->partial;
    result.order = !search->cursor.is_sorted ? ORDER_OWN
                   : sorts_by_years(search)  ? ORDER_BY_YEARS
                                             : ORDER_BY_SOURCE;
    search->done(search->context, &result);
}

static size_t still_wanted(const solr_search *search)
{
    size_t last =
        MIN(search->last, search->counted ? MIN(search->hits, search->reachable) : G_MAXSIZE);
    return last >= search->next ? last - search->next + 1 : 0;
}

static bool translate_with_layout(solr_search *search, diag **problem)
{
    g_free(search->text);
    g_ptr_array_set_size(search->controls, 0);
    search->text = solr_server_translate(search->server, search->layout, search->query,
                                         search->controls, problem);
    if (search->text && g_strcmp0(search->text, search->cursor.native) != 0)
        search->cursor.native = arena_strdup(search->arena, search->text);
    return search->text;
}

static bool take_layout(solr_search *search, const solr_layout *layout, diag **problem)
{
    g_clear_pointer(&search->layout, solr_layout_unref);
    search->layout = solr_layout_ref(layout);
    return (!search->tested || solr_can_test(layout, search->tested, problem)) &&
           translate_with_layout(search, problem);
}

static void count_memory(solr_search *search)
{
    size_t texts = search->text ? strlen(search->text) : 0;
    for (guint i = 0; i < search->controls->len; i++)
        texts += strlen(search->controls->pdata[i]);
    search->cursor.memory = sizeof *search + arena_size(search->arena) + texts +
                            search->marks->len * sizeof(cursor_mark);
}

/* ---- Cursor marks ---- */

static cursor_mark mark_before(const solr_search *search, size_t position)
{
    cursor_mark best = {0, "*"};
    FOR_EACH_IN (const cursor_mark, each, (cursor_mark *)search->marks->data, search->marks->len)
        if (each->skipped < position && each->skipped > best.skipped)
            best = *each;
    return best;
}

static void add_mark(solr_search *search, size_t skipped, const char *text)
{
    if (mark_before(search, skipped + 1).skipped < skipped)
        g_array_append_vals(search->marks,
                            &(cursor_mark){skipped, arena_strdup(search->arena, text)}, 1);
}

/* ---- Replies ---- */

/* The controls may show that the reply answers another question than was asked. */
static bool check_controls(solr_search *search, const solr_page *page, diag **problem)
{
    if (search->controls->len == 0)
        return true;
    solr_server_note_results(search->server, search->controls, page->results);
    if (!translate_with_layout(search, problem))
        return false;
    if (!page->content.partial)
        g_ptr_array_set_size(search->controls, 0);
    return true;
}

/* Partial results are used, and marked so, unless they are empty or are to be sorted or counted. */
static bool check_complete(const solr_search *search, const batch *content, diag **problem)
{
    bool counts = search->facets.most > 0;
    if (content->partial && (content->hits == 0 || search->order.count > 0 || counts))
        return diag_fail(problem, DIAG_UNAVAILABLE, NULL, "Solr has cut its search short");
    return !counts || content->facets ||
           diag_fail(problem, DIAG_SYSTEM, NULL, "Solr has not counted the facets");
}

/* When the count changes, the marks no longer stand where they did. Returns whether the reply's
 * documents are at the positions that were asked for, and follow those that the fetch has. */
static bool take_count(solr_search *search, const unread_reply *reply)
{
    size_t hits = reply->page.content.hits;
    bool has_changed = hits != search->hits;
    if (has_changed) {
        g_array_set_size(search->marks, 0);
        search->reachable = G_MAXSIZE;
    }
    if (has_changed && search->counted && batch_can_end(&search->batch)) {
        search->batch.has_more = true;
        return false;
    }
    search->hits = hits;
    search->counted = true;
    search->partial |= reply->page.content.partial;
    search->cursor.is_sorted |=
        hits > search->sort_limit && solr_can_sort(search->layout, &search->order);
    return !has_changed || !reply->has_mark || reply->skipped == 0;
}

/* Many records that Solr has no year for have one in their 008. If they came last, it would be too
 * late to list them. So they are fetched first, unless they are too many. Returns whether that
 * changes the order. */
static bool place_undated(solr_search *search, const solr_page *page)
{
    if (search->undated != UNDATED_UNKNOWN)
        return false;
    bool go_first = search->cursor.is_sorted && page->undated > 0 &&
                    page->undated <= search->sort_limit &&
                    !sort_key_puts_missing_first(search->order.keys);
    search->undated = go_first ? UNDATED_FIRST : UNDATED_IN_PLACE;
    return go_first;
}

static void take_records(solr_search *search, unread_reply *reply)
{
    batch *content = &reply->page.content;
    size_t count = MIN(content->records->len, still_wanted(search));
    for (size_t i = 0; i < count; i++)
        batch_move_in(&search->batch, &g_array_index(content->records, fetched_record, i));
    search->next += count;
    if (count > 0 && reply->page.last_year >= (search->undated == UNDATED_FIRST ? 1 : 0))
        search->batch.bound.year = reply->page.last_year;
    search->page_size = http_source_fit_page(search->page_size, count, reply->size);
    search->batch.facets = g_steal_pointer(&content->facets);
    search->batch.repairs += content->repairs;
    search->batch.most_at_once = MAX(search->batch.most_at_once, count);
    search->batch.has_more = batch_is_full(&search->batch) && still_wanted(search) > 0;
}

static bool take_page(solr_search *search, unread_reply *reply, diag **problem)
{
    const solr_page *page = &reply->page;
    if (!check_controls(search, page, problem) || !check_complete(search, &page->content, problem))
        return false;
    if (!take_count(search, reply) || place_undated(search, page))
        return true;
    if (reply->has_mark && !page->next_mark)
        return diag_fail(problem, DIAG_SYSTEM, NULL, "Solr gives no cursor mark to read on from");
    if (reply->has_mark)
        add_mark(search, reply->skipped + page->documents, page->next_mark);
    if (page->documents == 0 && still_wanted(search) > 0)
        search->reachable = reply->skipped;
    take_records(search, reply);
    return true;
}

static void read_reply(void *job, const http_reply *http)
{
    unread_reply *self = job;
    self->page = solr_page_read(http, &self->spec);
    self->size = http->body->len;
}

static void on_read(void *job)
{
    unread_reply *self = job;
    solr_search *search = self->search;
    diag *problem = g_steal_pointer(&self->page.content.problem);
    bool goes_on = !problem && take_page(search, self, &problem) && still_wanted(search) > 0 &&
                   !search->batch.has_more;
    count_memory(search);
    if (goes_on)
        ask(search);
    else
        finish(search, problem);
}

static void free_reply(void *job)
{
    unread_reply *self = job;
    solr_page_clear(&self->page);
    solr_layout_unref(self->spec.layout);
    g_free(self);
}

/* ---- Requests ---- */

static void choose_positions(const solr_search *search, solr_question *question)
{
    question->skipped = search->next - 1;
    question->rows = MIN(still_wanted(search), search->page_size);
    if (search->next <= LAST_BY_NUMBER)
        return;
    cursor_mark mark = mark_before(search, search->next);
    question->mark = mark.text;
    question->only_ids = mark.skipped < question->skipped;
    if (question->only_ids)
        question->rows = MIN(question->skipped - mark.skipped, MOST_IDS);
    question->skipped = mark.skipped;
}

static void ask(solr_search *search)
{
    static const reply_steps steps = {read_reply, on_read, free_reply};
    g_autoptr(arena) scratch = arena_new();
    solr_question question = {
        search->text,
        solr_sort(scratch, search->layout, &search->order, search->undated == UNDATED_FIRST),
        .with_years = sorts_by_years(search), .controls = search->controls,
        .facets = search->facets};
    question.counts_undated = question.with_years && search->undated == UNDATED_UNKNOWN;
    choose_positions(search, &question);
    unread_reply *reply = g_new(unread_reply, 1);
    *reply = (unread_reply){search,
                            {solr_layout_ref(search->layout), question.rows, question.only_ids,
                             search->controls->len, search->facets},
                            question.skipped,
                            .has_mark = question.mark};
    search->request = source_request_send(
        &search->cursor, search->context, search->batch.size,
        solr_search_request(scratch, search->cursor.source->settings, search->layout, &question),
        &steps, reply);
}

static void on_surveyed(cursor *cursor, diag *problem)
{
    solr_search *search = (solr_search *)cursor;
    if (!problem && !search->query)
        search->batch.clue = solr_server_clue(search->server);
    if (!problem && search->query && take_layout(search, search->server->layout, &problem))
        ask(search);
    else
        finish(search, problem);
}

/* Another search may have surveyed Solr since this cursor was made. If the query is refused with
 * that layout, the survey is repeated, because a fetch must not call `done` before it returns. */
static bool can_skip_survey(solr_search *search)
{
    const solr_layout *layout = search->query ? solr_server_layout(search->server) : NULL;
    g_autoptr(diag) problem = NULL;
    return layout && take_layout(search, layout, &problem);
}

/* ---- The methods ---- */

static void fetch(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    solr_search *search = (solr_search *)cursor;
    search->next = start;
    search->last = start + count - 1;
    search->counted = false;
    search->batch = batch_empty();
    search->batch.bound = (date_bound){search->order.keys->descending ? SOLR_LAST_YEAR : 1, true};
    search->batch.is_from_new_search = start > 1;
    search->done = done;
    search->context = context;
    if (search->text || can_skip_survey(search))
        ask(search);
    else
        solr_server_survey(cursor, context, &search->request, on_surveyed);
}

static void identify(cursor *cursor, batch_fn *done, void *context)
{
    fetch(cursor, 1, 0, done, context);
}

static void cancel(cursor *cursor)
{
    solr_search *search = (solr_search *)cursor;
    source_request_cancel(search->request);
    batch_discard(&search->batch, cursor->tasks);
}

static void release(cursor *cursor)
{
    solr_search *search = (solr_search *)cursor;
    g_clear_pointer(&search->layout, solr_layout_unref);
    g_ptr_array_unref(search->controls);
    g_array_unref(search->marks);
    g_free(search->text);
    g_clear_pointer(&search->query, cql_query_unref);
    arena_free(search->arena);
    g_free(search);
}

/* Until the survey has been made, `native` is only the best that can be said. */
static bool try_to_translate(solr_search *search, diag **problem)
{
    const solr_layout *layout = solr_server_layout(search->server);
    if (layout)
        return take_layout(search, layout, problem);
    char *likely =
        solr_translate_unsurveyed(search->cursor.source->settings, search->query, problem);
    search->cursor.native =
        likely ? arena_take(search->arena, likely) : "(this depends on Solr's schema)";
    return !*problem;
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    solr_server *server = (solr_server *)source;
    if (asked->is_scan) {
        diag_set(problem, DIAG_QUERY_FEATURE, NULL, "Solr is not scanned");
        return NULL;
    }
    solr_search *search = g_new(solr_search, 1);
    *search = (solr_search){.cursor.source = source,
                            .server = server,
                            .arena = arena_new(),
                            .query = asked->query ? cql_query_ref(asked->query) : NULL,
                            .tested = asked->tested,
                            .order = asked->order,
                            .sort_limit = asked->sort_limit,
                            .facets = asked->facets,
                            .controls = g_ptr_array_new_with_free_func(g_free),
                            .marks = g_array_new(false, false, sizeof(cursor_mark)),
                            .page_size = source->settings->page_size,
                            .reachable = G_MAXSIZE};
    g_autoptr(diag) refusal = NULL;
    if (search->query && !try_to_translate(search, &refusal)) {
        diag_move(problem, g_steal_pointer(&refusal));
        release(&search->cursor);
        return NULL;
    }
    count_memory(search);
    return &search->cursor;
}

const backend backend_solr = {
    .name = "Solr index",
    .language = "solr",
    .config = &solr_config,
    .counts_facets = true,
    .is_catalogue = true,
    .open = solr_server_open,
    .close = solr_server_close,
    .translate = translate,
    .fetch = fetch,
    .cancel = cancel,
    .release = release,
    .usage = http_source_usage,
    .identify = identify,
    .set_session_cap = http_source_set_session_cap,
};
