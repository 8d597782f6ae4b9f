#include "gateway/search/browsing/browse.h"

#include "cql/parser.h"
#include "cql/semantics.h"
#include "cql/to_cql.h"
#include "gateway/search/fetching/source_searches.h"

/* Some catalogues give fewer terms than they are asked for, so the sources are scanned in rounds
 * until each has given enough for the page. */
typedef struct {
    pending_search pending;
    arena *arena;
    searcher *searcher;
    const browse_request *request;
    source_search_owner owner;
    heading_list **lists; /* One for each source. */
    GPtrArray *latest;    /* of source_search: each source's last scan, or NULL before its first */
    GPtrArray *round;     /* those of them that belong to this round */
    guint read;           /* how many of the round's have been added to their lists */
    task *reading;
    browse_fn *done;
    void *context;
} pending_browse;

static void free_browse(pending_search *pending)
{
    pending_browse *self = (pending_browse *)pending;
    g_clear_pointer(&self->reading, task_cancel);
    for (guint i = 0; i < self->latest->len; i++)
        g_clear_pointer((source_search **)&self->latest->pdata[i], source_search_free);
    g_ptr_array_unref(self->latest);
    g_ptr_array_unref(self->round);
    arena_free(self->arena);
}

/* The term is sent as the source has given it, so it is not read leniently. */
static cql_query *scan_query(const pending_browse *self, const char *term, diag **problem)
{
    const char *text = cql_clause_with_relation(self->arena, self->request->index, "==", term);
    const cql_options *options = &searcher_config(self->searcher)->cql;
    g_autoptr(cql_query) query =
        cql_check_text(text, options, problem) ? cql_parse_again(text, options, problem) : NULL;
    cql_scan_point point;
    return query && cql_read_scan(self->arena, query, &point, problem) ? g_steal_pointer(&query)
                                                                       : NULL;
}

static bool add_to_round(pending_browse *self, guint number, const char *term, diag **problem)
{
    g_autoptr(cql_query) query = scan_query(self, term, problem);
    if (!query)
        return false;
    const database_settings *database = self->request->database;
    source_query asked = {
        .query = query, .is_scan = true, .is_among_books = database_has_books_beside(database)};
    source_search *added = source_search_new(
        &self->owner, searcher_breaker(self->searcher, database->sources->pdata[number]), &asked);
    added->number = number;
    g_clear_pointer((source_search **)&self->latest->pdata[number], source_search_free);
    self->latest->pdata[number] = added;
    g_ptr_array_add(self->round, added);
    return true;
}

/* Only the first round can fail. Later, a source whose term cannot be sent is asked no further. */
static bool plan_round(pending_browse *self, diag **problem)
{
    g_ptr_array_set_size(self->round, 0);
    self->read = 0;
    for (guint i = 0; i < self->latest->len; i++) {
        heading_scan scan;
        g_autoptr(diag) ignored = NULL;
        if (heading_list_next_scan(self->lists[i], &scan) &&
            !add_to_round(self, i, scan.term, problem ? problem : &ignored) && problem)
            return false;
    }
    return true;
}

static void read_if_all_have_answered(pending_browse *self);

static void begin_round(pending_browse *self)
{
    source_searches_renew(self->round, 0);
    for (guint i = 0; i < self->round->len; i++) {
        source_search *each = source_search_at(self->round, i);
        heading_scan scan;
        heading_list_next_scan(self->lists[each->number], &scan);
        if (each->cursor)
            source_search_scan(each, scan.before, scan.after);
    }
    read_if_all_have_answered(self);
}

static void finish(pending_browse *self)
{
    g_autoptr(GPtrArray) reports = g_ptr_array_new();
    source_searches_report(self->latest, reports);
    heading_page page =
        heading_lists_merge(self->arena, &self->request->page, self->lists, self->latest->len);
    self->done(self->context, &page, reports);
    free_browse(&self->pending);
}

static bool read_next(void *context)
{
    pending_browse *self = context;
    if (self->read == self->round->len)
        return false;
    const source_search *from = source_search_at(self->round, self->read++);
    bool lacks_exact = from->cursor && from->cursor->plan.lacking & FEATURE_BIT(EXACT);
    heading_list_add(
        self->lists[from->number],
        (heading_reply){from->terms, source_is_store(from->report.source), lacks_exact});
    return true;
}

static void on_read(void *context)
{
    pending_browse *self = context;
    self->reading = NULL;
    plan_round(self, NULL);
    if (self->round->len > 0)
        begin_round(self);
    else
        finish(self);
}

static void read_if_all_have_answered(pending_browse *self)
{
    if (self->reading || source_searches_any_fetching(self->round))
        return;
    source_searches_forget_incoming(self->round);
    self->reading = task_start(self->owner.tasks,
                               &(task_spec){self->owner.caller, 0, read_next, on_read, self});
}

static void on_progress(void *context, source_search *from)
{
    (void)from;
    read_if_all_have_answered(context);
}

pending_search *browse_begin(searcher *searcher, const browse_request *request, browse_fn *done,
                             void *context, diag **problem)
{
    guint count = request->database->sources->len;
    arena *arena = arena_new();
    pending_browse *self = arena_array(arena, pending_browse, 1);
    *self = (pending_browse){
        .pending.cancel = free_browse,
        .arena = arena,
        .searcher = searcher,
        .request = request,
        .owner = {searcher_loop(searcher), searcher_tasks(searcher), searcher_incoming(searcher),
                  arena_strdup(arena, request->caller), on_progress, .context = self},
        .lists = arena_array(arena, heading_list *, count + 1),
        .latest = g_ptr_array_new(),
        .round = g_ptr_array_new(),
        .done = done,
        .context = context};
    g_ptr_array_set_size(self->latest, (int)count);
    for (guint i = 0; i < count; i++)
        self->lists[i] = heading_list_new(arena, &request->page, request->positions[i]);
    if (!plan_round(self, problem)) {
        free_browse(&self->pending);
        return NULL;
    }
    begin_round(self);
    return &self->pending;
}
