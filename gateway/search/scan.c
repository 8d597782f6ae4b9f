#include "gateway/search/scan.h"

#include "base/text/fold.h"
#include "cql/meaning.h"
#include "gateway/search/source_search.h"

#include <string.h>

typedef struct {
    pending_search pending;
    source_search_owner owner;
    GPtrArray *searches;
    task *merging; /* once all have answered */
    guint merged_count;
    GTree *merged;    /* of scan_term, by key */
    bool is_verbatim; /* record ids are not folded */
    char *start;
    bool skips_start;
    size_t before;
    size_t after;
    page_fn *done;
    void *context;
} scanning;

static void free_scanning(pending_search *pending)
{
    scanning *self = (scanning *)pending;
    g_clear_pointer(&self->merging, task_cancel);
    g_tree_unref(self->merged);
    g_ptr_array_unref(self->searches);
    g_free(self->owner.caller);
    g_free(self->start);
    g_free(self);
}

static char *key_of(const scanning *self, const char *text)
{
    return self->is_verbatim ? g_strdup(text) : fold(text);
}

static int compare_keys(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

/* Terms that fold alike are one. Its count is a sum, so duplicates make it an upper bound. */
static void add_term(const scanning *self, GTree *merged, const scan_term *term)
{
    g_autofree char *key = key_of(self, term->value);
    scan_term *known = g_tree_lookup(merged, key);
    if (known) {
        known->counted &= term->counted;
        known->count += term->count;
        known->display = known->display ? known->display : term->display;
    } else if (*key) {
        g_tree_insert(merged, g_steal_pointer(&key), g_memdup2(term, sizeof *term));
    }
}

static void choose_terms(const scanning *self, GTree *merged, result_page *answer)
{
    GTreeNode *first =
        (self->skips_start ? g_tree_upper_bound : g_tree_lower_bound)(merged, self->start);
    size_t count = self->after;
    for (size_t i = 0; i < self->before; i++) {
        GTreeNode *earlier = first ? g_tree_node_previous(first) : g_tree_node_last(merged);
        first = earlier ? earlier : first;
        count += earlier != NULL;
    }
    answer->has_first_term = first && !g_tree_node_previous(first);
    for (; first && count > 0; first = g_tree_node_next(first), count--)
        g_ptr_array_add(answer->terms, g_tree_node_value(first));
    answer->has_last_term = !first;
}

static bool merge_next(void *context)
{
    scanning *self = context;
    if (self->merged_count == self->searches->len)
        return false;
    const source_search *from = self->searches->pdata[self->merged_count++];
    for (guint i = 0; from->terms && i < from->terms->len; i++)
        add_term(self, self->merged, &g_array_index(from->terms, scan_term, i));
    return true;
}

static void finish(void *context)
{
    scanning *self = context;
    self->merging = NULL;
    g_auto(result_page) answer = page_new(1);
    for (guint i = 0; i < self->searches->len; i++)
        g_ptr_array_add(answer.reports, &((source_search *)self->searches->pdata[i])->report);
    choose_terms(self, self->merged, &answer);
    if (answer.terms->len == 0)
        page_blame_sources(&answer);
    self->done(self->context, &answer);
    free_scanning(&self->pending);
}

static void finish_when_all_have(void *context, source_search *answered)
{
    (void)answered;
    scanning *self = context;
    for (guint i = 0; i < self->searches->len; i++)
        if (((source_search *)self->searches->pdata[i])->fetching)
            return;
    for (guint i = 0; i < self->searches->len; i++)
        incoming_forget(&((source_search *)self->searches->pdata[i])->incoming);
    self->merging = task_start(self->owner.tasks,
                               &(task_order){self->owner.caller, 0, merge_next, finish, self});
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

    const cql_index *index = request->query->root->index;
    size_t before = MAX(request->start, 1) - 1;
    scanning *self = g_new(scanning, 1);
    *self = (scanning){
        .pending.cancel = free_scanning,
        .searches = g_ptr_array_new_with_free_func((GDestroyNotify)source_search_free),
        .owner = {loop, tasks, incoming, g_strdup(request->caller), finish_when_all_have, self},
        .merged = g_tree_new_full(compare_keys, NULL, g_free, g_free),
        .is_verbatim = index && index->kind == INDEX_RECORD_ID,
        .skips_start = request->start == 0,
        .before = before,
        .after = request->count - before,
        .done = done,
        .context = context};
    self->start = key_of(self, point.text);

    source_query asked = {.query = request->query, .is_scan = true};
    for (guint i = 0; i < breakers->len; i++)
        g_ptr_array_add(self->searches,
                        source_search_new(&self->owner, breakers->pdata[i], &asked));
    source_searches_renew(self->searches, request->timeout);
    /* One more at each end shows whether the list goes on there. */
    for (guint i = 0; i < breakers->len; i++)
        if (((source_search *)self->searches->pdata[i])->cursor)
            source_search_scan(self->searches->pdata[i], self->before + 1,
                               self->after + self->skips_start + 1);
    finish_when_all_have(self, NULL);
    return &self->pending;
}
