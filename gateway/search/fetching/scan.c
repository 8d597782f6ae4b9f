#include "gateway/search/fetching/scan.h"

#include "base/text/fold.h"
#include "cql/local_indexes.h"
#include "cql/semantics.h"
#include "gateway/search/fetching/source_searches.h"

#include <string.h>

typedef struct {
    pending_search pending;
    source_search_owner owner;
    GPtrArray *sources; /* of source_search */
    task *merging;      /* NULL until all sources have answered */
    guint next_source;  /* to be merged */
    GTree *merged;      /* of scan_term, by key_of() */
    bool is_verbatim;   /* the terms are record ids, which are not folded */
    cql_fields shelf;   /* the field of call numbers or class numbers, if they are scanned; or 0 */
    char *start;        /* the key of the query's term */
    bool skips_start;   /* the page begins just after that term */
    size_t before;      /* how many terms are wanted before that term */
    size_t after;       /* how many are wanted from it on */
    page_fn *done;
    void *context;
} pending_scan;

static void free_scan(pending_search *pending)
{
    pending_scan *self = (pending_scan *)pending;
    g_clear_pointer(&self->merging, task_cancel);
    g_tree_unref(self->merged);
    g_ptr_array_unref(self->sources);
    g_free(self->owner.caller);
    g_free(self->start);
    g_free(self);
}

static char *key_of(const pending_scan *self, const char *text)
{
    if (!self->shelf)
        return self->is_verbatim ? g_strdup(text) : fold(text);
    g_autoptr(arena) scratch = arena_new();
    return fold(local_index_spelling(scratch, self->shelf, text));
}

static int compare_keys(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

/* Terms with the same key are one term. Its count is the sum of theirs, which is too high if the
 * sources have records in common. */
static void add_term(const pending_scan *self, const scan_term *term)
{
    g_autofree char *key = key_of(self, term->value);
    scan_term *known = g_tree_lookup(self->merged, key);
    if (known) {
        known->counted &= term->counted;
        known->count += term->count;
        known->display = known->display ? known->display : term->display;
    } else if (*key) {
        g_tree_insert(self->merged, g_steal_pointer(&key), g_memdup2(term, sizeof *term));
    }
}

static void choose_terms(const pending_scan *self, result_page *page)
{
    GTreeNode *first =
        (self->skips_start ? g_tree_upper_bound : g_tree_lower_bound)(self->merged, self->start);
    size_t count = self->after;
    for (size_t i = 0; i < self->before; i++) {
        GTreeNode *earlier = first ? g_tree_node_previous(first) : g_tree_node_last(self->merged);
        first = earlier ? earlier : first;
        count += earlier != NULL;
    }
    page->term_position = count - self->after + !self->skips_start;
    page->has_first_term = first && !g_tree_node_previous(first);
    for (; first && count > 0; first = g_tree_node_next(first), count--)
        g_ptr_array_add(page->terms, g_tree_node_value(first));
    page->has_last_term = !first;
}

static bool merge_next(void *context)
{
    pending_scan *self = context;
    if (self->next_source == self->sources->len)
        return false;
    const source_search *from = self->sources->pdata[self->next_source++];
    for (guint i = 0; from->terms && i < from->terms->len; i++)
        add_term(self, &g_array_index(from->terms, scan_term, i));
    return true;
}

static void finish(void *context)
{
    pending_scan *self = context;
    self->merging = NULL;
    g_auto(result_page) page = result_page_new(1);
    source_searches_report(self->sources, page.reports);
    choose_terms(self, &page);
    if (page.terms->len == 0)
        result_page_check_empty(&page);
    self->done(self->context, &page);
    free_scan(&self->pending);
}

static void merge_if_all_have_answered(pending_scan *self)
{
    if (source_searches_any_fetching(self->sources))
        return;
    source_searches_forget_incoming(self->sources);
    self->merging = task_start(self->owner.tasks,
                               &(task_spec){self->owner.caller, 0, merge_next, finish, self});
}

static void on_source_progress(void *context, source_search *from)
{
    (void)from;
    merge_if_all_have_answered(context);
}

static void ask_sources(pending_scan *self, const GPtrArray *breakers,
                        const search_request *request)
{
    source_query asked = {.query = request->query,
                          .is_scan = true,
                          .is_among_books = database_has_books_beside(request->database)};
    for (guint i = 0; i < breakers->len; i++)
        g_ptr_array_add(self->sources, source_search_new(&self->owner, breakers->pdata[i], &asked));
    source_searches_renew(self->sources, request->timeout);
    for (guint i = 0; i < self->sources->len; i++) {
        source_search *each = source_search_at(self->sources, i);
        /* One more term at each end shows whether the index goes on there. */
        if (each->cursor)
            source_search_scan(each, self->before + 1, self->after + self->skips_start + 1);
    }
    merge_if_all_have_answered(self);
}

static bool check_window(const search_request *request, const config_limits *limits, diag **problem)
{
    g_autofree char *most = g_strdup_printf("%zu", limits->page_size);
    if (request->count > limits->page_size)
        return diag_fail(problem, DIAG_TOO_MANY_TERMS, most, "more than %s (limits: page-size)",
                         most);
    return request->start <= request->count + 1 ||
           diag_fail(problem, DIAG_SCAN_POSITION, NULL,
                     "responsePosition goes from 0 to maximumTerms + 1");
}

pending_search *scan_begin(loop *loop, tasks *tasks, incoming_replies *incoming,
                           GPtrArray *breakers, const config_limits *limits,
                           const search_request *request, page_fn *done, void *context,
                           diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    cql_scan_point point;
    if (!check_window(request, limits, problem) ||
        !cql_read_scan(scratch, request->query, &point, problem))
        return NULL;

    const cql_index *index =
        local_index_of_books(scratch, &default_local_indexes, request->query->root);
    size_t before = MAX(request->start, 1) - 1;
    pending_scan *self = g_new(pending_scan, 1);
    *self = (pending_scan){.pending.cancel = free_scan,
                           .sources =
                               g_ptr_array_new_with_free_func((GDestroyNotify)source_search_free),
                           .owner = {loop, tasks, incoming, g_strdup(request->caller),
                                     on_source_progress, .context = self},
                           .merged = g_tree_new_full(compare_keys, NULL, g_free, g_free),
                           .is_verbatim = index && index->kind == INDEX_RECORD_ID,
                           .shelf = index ? index->fields & SHELF_FIELDS : 0,
                           .skips_start = request->start == 0,
                           .before = before,
                           .after = request->count - before,
                           .done = done,
                           .context = context};
    self->start = key_of(self, point.text);
    ask_sources(self, breakers, request);
    return &self->pending;
}
