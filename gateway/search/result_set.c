#include "gateway/search/result_set.h"

struct result_set {
    const config_limits *limits;
    tasks *tasks;
    result_set_owner owner;
    hit_list *list;
    size_t memory;  /* of the list, when the present turn began */
    GQueue waiters; /* of page_waiter; the list grows for the first */
    task *turn;     /* the next call of take_turn(), or NULL */
    bool has_served;
    bool ran_out_of_memory;

    /* What is to be done before the list next grows. */
    bool must_trim;
    bool must_stop_growing;
};

/* A request that is waiting for its page. */
typedef struct {
    pending_search pending;
    result_set *set;
    GList link;
    size_t first;
    size_t last;   /* `first` - 1 if the request is only for the count */
    size_t sample; /* how many hits from position 1 it needs too */
    set_label label;
    char *caller;
    char *client_query;
    /* The list has tried to grow since this request came. Until then, a stall is left over from an
     * earlier request, and the sources are asked again. */
    bool has_waited;
    page_fn *done;
    void *context;
} page_waiter;

typedef enum {
    MUST_WAIT,
    HAS_PAGE,
    SOURCES_HAVE_FAILED,
    IS_TOO_DEEP,   /* the page lies beyond `paging-depth` */
    IS_TOO_LARGE,  /* this list alone would exceed `result-memory` */
    IS_OVER_SHARE, /* all lists together exceed it, and this caller has the most */
} waiter_status;

static bool is_too_deep(const page_waiter *waiter)
{
    const result_set *set = waiter->set;
    return hit_list_is_merged(set->list) && waiter->first > set->limits->paging_depth &&
           waiter->first <= MIN(waiter->last, hit_list_total(set->list));
}

static size_t last_allowed(const page_waiter *waiter)
{
    const result_set *set = waiter->set;
    return hit_list_is_merged(set->list) ? MIN(waiter->last, set->limits->paging_depth)
                                         : waiter->last;
}

static bool has_sample(const page_waiter *waiter)
{
    return hit_list_has(waiter->set->list, 1, waiter->sample);
}

static void fill_page(const page_waiter *waiter, result_page *page)
{
    const hit_list *list = waiter->set->list;
    page->total = hit_list_total(list);
    page->is_exact = hit_list_is_exact(list);
    if (page->total == 0)
        result_page_blame_sources(page);
    /* A page past the end is no error if it lies within a count that was once announced. */
    size_t announced = MAX(hit_list_first_total(list), page->total);
    if (page->problems->len == 0 && waiter->first > MAX(announced, 1) &&
        waiter->last >= waiter->first)
        g_ptr_array_add(page->problems, diag_new(DIAG_START_OUT_OF_RANGE, NULL,
                                                 "there are %zu records", page->total));
    hit_list_get(list, 1, waiter->sample, page->sample);
    hit_list_get(list, waiter->first, last_allowed(waiter), page->hits);
    for (guint i = 0; i < page->hits->len; i++)
        if (page->hits->pdata[i])
            ((hit *)page->hits->pdata[i])->is_served = true;
}

static waiter_status status_of(const page_waiter *waiter)
{
    const result_set *set = waiter->set;
    if (is_too_deep(waiter))
        return IS_TOO_DEEP;
    if (has_sample(waiter) && hit_list_has(set->list, waiter->first, last_allowed(waiter)))
        return HAS_PAGE;
    if (waiter->has_waited && hit_list_is_stalled(set->list))
        return SOURCES_HAVE_FAILED;
    if (set->memory > set->limits->result_memory ||
        hit_list_will_outgrow(set->list, last_allowed(waiter)))
        return IS_TOO_LARGE;
    return set->must_stop_growing && g_str_equal(waiter->caller, hit_list_caller(set->list))
               ? IS_OVER_SHARE
               : MUST_WAIT;
}

static diag *explain_limit(const config_limits *limits, waiter_status status)
{
    if (status == IS_TOO_DEEP)
        return diag_new(DIAG_START_OUT_OF_RANGE, NULL,
                        "a merged list ends at position %zu (limits: paging-depth); narrow "
                        "the query, or ask one source",
                        limits->paging_depth);
    if (status == IS_TOO_LARGE)
        return diag_new(DIAG_TOO_MANY_RECORDS, NULL,
                        "the records up to that position take more than %zu bytes (limits: "
                        "result-memory); narrow the query, or ask one source",
                        limits->result_memory);
    return diag_new(
        DIAG_UNAVAILABLE, NULL,
        "the memory for searches under way is full, and this address has the most of it "
        "(limits: result-memory); try again, or ask for fewer records");
}

static void compose_page(const page_waiter *waiter, waiter_status status, result_page *page)
{
    const result_set *set = waiter->set;
    hit_list_report(set->list, page);
    page->set = waiter->label;
    page->total = status == IS_TOO_DEEP ? hit_list_total(set->list) : 0;
    if (status == HAS_PAGE)
        fill_page(waiter, page);
    else if (status == SOURCES_HAVE_FAILED)
        result_page_blame_sources(page);
    else
        g_ptr_array_add(page->problems, explain_limit(set->limits, status));

    if (status == HAS_PAGE && waiter->client_query) {
        g_autofree char *fingerprint = hit_list_fingerprint(set->list);
        set->owner.before_page(set->owner.context, waiter->client_query, fingerprint, page);
    }
}

static void free_waiter(page_waiter *waiter)
{
    g_free(waiter->caller);
    g_free(waiter->client_query);
    g_free(waiter);
}

/* Several callers may have a set's id. They take turns, so that one with many requests cannot hold
 * up the others. */
static void let_another_go_first(result_set *self, const char *caller)
{
    for (GList *link = self->waiters.head; link; link = link->next) {
        if (!g_str_equal(((const page_waiter *)link->data)->caller, caller)) {
            g_queue_unlink(&self->waiters, link);
            g_queue_push_head_link(&self->waiters, link);
            return;
        }
    }
}

static void serve(page_waiter *waiter, waiter_status status)
{
    result_set *set = waiter->set;
    g_auto(result_page) page = result_page_new(waiter->first);
    compose_page(waiter, status, &page);
    set->has_served |= page.problems->len == 0 || hit_list_has_hits(set->list);
    set->ran_out_of_memory = status == IS_TOO_LARGE || status == IS_OVER_SHARE;
    g_queue_unlink(&set->waiters, &waiter->link);
    let_another_go_first(set, waiter->caller);
    waiter->done(waiter->context, &page);
    free_waiter(waiter);
}

static bool serve_one(result_set *self)
{
    self->memory = hit_list_memory(self->list);
    for (GList *link = self->waiters.head; link; link = link->next) {
        waiter_status status = status_of(link->data);
        if (status != MUST_WAIT) {
            serve(link->data, status);
            return true;
        }
    }
    return false;
}

static void grow_for_next(result_set *self)
{
    const page_waiter *next = g_queue_peek_head(&self->waiters);
    if (self->must_stop_growing || (self->ran_out_of_memory && !next))
        hit_list_shrink(self->list);
    self->must_stop_growing = false;
    if (self->must_trim)
        hit_list_trim(self->list, next ? next->first : 1, next ? next->last : 0);
    self->must_trim = false;

    if (!next)
        hit_list_pause(self->list);
    else if (!has_sample(next))
        hit_list_grow(self->list, next->caller, 1, next->sample);
    else
        hit_list_grow(self->list, next->caller, next->first, last_allowed(next));
    for (GList *link = self->waiters.head; link; link = link->next)
        ((page_waiter *)link->data)->has_waited = true;
}

static void schedule_turn(void *context);

/* A turn answers at most one request, so that a long queue cannot hold up the loop. When no more
 * can be answered, the list is told to grow. */
static void take_turn(void *context)
{
    result_set *self = context;
    self->turn = NULL;
    bool has_served = !hit_list_is_working(self->list) && serve_one(self);
    self->must_trim |= has_served;
    if (has_served && self->waiters.head)
        schedule_turn(self);
    else if (!hit_list_is_working(self->list))
        grow_for_next(self);
    self->owner.worked(self->owner.context);
}

static void schedule_turn(void *context)
{
    result_set *self = context;
    const page_waiter *next = g_queue_peek_head(&self->waiters);
    if (!self->turn)
        self->turn =
            task_start(self->tasks, &(task_spec){next ? next->caller : hit_list_caller(self->list),
                                                 .done = take_turn, .context = self});
}

static void cancel_waiter(pending_search *pending)
{
    page_waiter *waiter = (page_waiter *)pending;
    g_queue_unlink(&waiter->set->waiters, &waiter->link);
    schedule_turn(waiter->set);
    free_waiter(waiter);
}

static search_progress progress_of_waiter(const pending_search *pending, size_t most)
{
    const page_waiter *waiter = (const page_waiter *)pending;
    return hit_list_progress(waiter->set->list, waiter->first == 1 ? most : 0);
}

pending_search *result_set_read(result_set *set, const search_request *request,
                                const set_label *label, const char *client_query, page_fn *done,
                                void *context)
{
    size_t count = MIN(request->count, set->limits->page_size);
    page_waiter *waiter = g_new(page_waiter, 1);
    *waiter = (page_waiter){.pending = {cancel_waiter, progress_of_waiter},
                            .set = set,
                            .link.data = waiter,
                            .first = request->start,
                            .last = request->start + count - 1,
                            .sample = MIN(request->sample, set->limits->paging_depth),
                            .label = *label,
                            .caller = g_strdup(request->caller),
                            .client_query = g_strdup(client_query),
                            .done = done,
                            .context = context};
    /* A request with a shortened timeout must not shorten the time of those that are waiting. */
    if (!set->waiters.head || request->timeout == 0)
        hit_list_renew(set->list, request->caller, request->timeout);
    g_queue_push_tail_link(&set->waiters, &waiter->link);
    if (!hit_list_is_working(set->list))
        schedule_turn(set);
    return &waiter->pending;
}

result_set *result_set_new(loop *loop, const config_limits *limits, const search_plan *plan,
                           journal *journal, result_set_owner owner)
{
    result_set *self = g_new(result_set, 1);
    *self = (result_set){.limits = limits,
                         .list = hit_list_new(loop, limits, plan, journal, schedule_turn, self),
                         .tasks = plan->tasks,
                         .owner = owner};
    return self;
}

void result_set_free(result_set *set)
{
    g_assert(!set->waiters.head);
    hit_list_free(set->list);
    g_clear_pointer(&set->turn, task_cancel);
    g_free(set);
}

bool result_set_is_busy(const result_set *set)
{
    return set->waiters.head || set->turn || hit_list_is_working(set->list);
}

void result_set_stop_growing(result_set *set)
{
    set->must_stop_growing = true;
    if (!hit_list_is_working(set->list))
        schedule_turn(set);
}

bool result_set_ran_out_of_memory(const result_set *set)
{
    return set->ran_out_of_memory;
}

const char *result_set_caller(const result_set *set)
{
    return hit_list_caller(set->list);
}

bool result_set_has_served(const result_set *set)
{
    return set->has_served;
}

bool result_set_has_faults(const result_set *set)
{
    return hit_list_has_faults(set->list);
}

size_t result_set_memory(const result_set *set)
{
    return hit_list_memory(set->list);
}
