#include "gateway/search/sets/result_set.h"

#include "gateway/search/list/work_list.h"

struct result_set {
    const config_limits *limits;
    tasks *tasks;
    result_set_owner owner;
    hit_list *list;
    work_list *works; /* NULL until a request asks for works */
    size_t memory;    /* of the list, when the present turn began */
    GQueue waiters;   /* of page_waiter; the list grows for the first */
    task *turn;       /* the next call of take_turn(), or NULL */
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
    size_t last;     /* `first` - 1 if the request is only for the count */
    size_t sample;   /* how many hits from position 1 it needs too */
    bool is_grouped; /* `first` and `last` are those of a work_range */
    work_id work;
    bool with_editions;
    bool groups_all;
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

static bool is_working(const result_set *self)
{
    return hit_list_is_working(self->list) || (self->works && work_list_is_working(self->works));
}

static size_t deepest_position(const result_set *self)
{
    return hit_list_is_merged(self->list) ? self->limits->paging_depth : G_MAXSIZE;
}

static bool is_too_deep(const page_waiter *waiter)
{
    const result_set *set = waiter->set;
    size_t first = waiter->first;
    if (waiter->is_grouped && !waiter->work)
        first = MAX(first, work_list_position(set->works, first));
    return first > deepest_position(set) && first <= hit_list_total(set->list) &&
           waiter->first <= waiter->last;
}

static size_t last_allowed(const page_waiter *waiter)
{
    return MIN(waiter->last, deepest_position(waiter->set));
}

static work_range work_range_of(const page_waiter *waiter)
{
    return (work_range){waiter->first, waiter->last,          deepest_position(waiter->set),
                        waiter->work,  waiter->with_editions, waiter->groups_all};
}

/* Returns whether the list lacks hits for the page, and gives the positions that it needs next. */
static bool lacks_page(const page_waiter *waiter, size_t *first, size_t *last)
{
    *first = waiter->first;
    *last = last_allowed(waiter);
    if (!waiter->is_grouped)
        return !hit_list_has(waiter->set->list, *first, *last);
    work_range range = work_range_of(waiter);
    position_range needed;
    bool lacks = work_list_lacks(waiter->set->works, &range, &needed);
    *first = lacks ? needed.start : 1;
    *last = *first + needed.count - 1;
    return lacks;
}

/* A page of works may need many more records than it shows. If slow sources have not given them
 * all, the works that are known are better than none. */
static bool has_short_page(const page_waiter *waiter)
{
    work_range range = work_range_of(waiter);
    return waiter->is_grouped && work_list_has_start(waiter->set->works, &range);
}

/* A source that counts its own hits needs a sample only if that fails. */
static size_t sample_size(const page_waiter *waiter)
{
    enum { IN_CASE_OF_FAILURE = 20 };
    return hit_list_is_counted_by_source(waiter->set->list)
               ? MIN(waiter->sample, IN_CASE_OF_FAILURE)
               : waiter->sample;
}

static bool has_sample(const page_waiter *waiter)
{
    return hit_list_has(waiter->set->list, 1, sample_size(waiter));
}

static void fill_page(const page_waiter *waiter, result_page *page)
{
    const hit_list *list = waiter->set->list;
    work_range range = work_range_of(waiter);
    page->total = page->hit_total = hit_list_total(list);
    page->is_exact = page->has_all_holders = hit_list_is_exact(list);
    if (waiter->is_grouped)
        work_list_fill(waiter->set->works, &range, page);
    else
        hit_list_get(list, waiter->first, last_allowed(waiter), page->hits);
    if (page->total == 0)
        result_page_check_empty(page);
    /* A page past the end is no error if it lies within a count that was once announced. */
    size_t announced = MAX(hit_list_first_total(list), page->hit_total);
    if (page->problems->len == 0 && waiter->first > MAX(announced, 1) &&
        waiter->last >= waiter->first)
        g_ptr_array_add(page->problems, diag_new(DIAG_START_OUT_OF_RANGE, NULL,
                                                 "there are %zu records", page->total));
    hit_list_get(list, 1, sample_size(waiter), page->sample);
    for (guint i = 0; i < page->hits->len; i++)
        if (page->hits->pdata[i])
            ((hit *)page->hits->pdata[i])->is_served = true;
}

static waiter_status status_of(const page_waiter *waiter)
{
    const result_set *set = waiter->set;
    if (is_too_deep(waiter))
        return IS_TOO_DEEP;
    size_t first;
    size_t last;
    if (!lacks_page(waiter, &first, &last) && has_sample(waiter))
        return HAS_PAGE;
    if (waiter->has_waited && hit_list_is_stalled(set->list))
        return has_sample(waiter) && has_short_page(waiter) ? HAS_PAGE : SOURCES_HAVE_FAILED;
    if (set->memory > set->limits->result_memory || hit_list_will_outgrow(set->list, last))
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
    self->memory = result_set_memory(self);
    for (GList *link = self->waiters.head; link; link = link->next) {
        waiter_status status = status_of(link->data);
        if (status != MUST_WAIT) {
            serve(link->data, status);
            return true;
        }
    }
    return false;
}

/* Reading on for the sake of works counts as a jump ahead, so that a source which is only slow is
 * not given up. In a merged list, the first position has no other effect. */
static size_t first_to_ask_for(const page_waiter *waiter, size_t first)
{
    return waiter->is_grouped && hit_list_is_merged(waiter->set->list) ? first + 1 : first;
}

static void grow_for_next(result_set *self)
{
    const page_waiter *next = g_queue_peek_head(&self->waiters);
    size_t first = 1;
    size_t last = 0;
    if (next)
        lacks_page(next, &first, &last);
    if (self->must_stop_growing || (self->ran_out_of_memory && !next))
        hit_list_shrink(self->list);
    self->must_stop_growing = false;
    if (self->must_trim)
        hit_list_trim(self->list, first, last);
    self->must_trim = false;

    if (!next)
        hit_list_pause(self->list);
    else if (!has_sample(next))
        hit_list_grow(self->list, next->caller, 1, sample_size(next));
    else
        hit_list_grow(self->list, next->caller, first_to_ask_for(next, first), last);
    for (GList *link = self->waiters.head; link; link = link->next)
        ((page_waiter *)link->data)->has_waited = true;
}

static void schedule_turn(void *context);

/* Hits that have been grouped need not be kept, so a large sparse tail is then trimmed. */
static void group_new_hits(result_set *self)
{
    const page_waiter *next = g_queue_peek_head(&self->waiters);
    if (self->works && next && !is_working(self))
        self->must_trim |= work_list_catch_up(self->works, next->caller);
}

/* A turn answers at most one request, so that a long queue cannot hold up the loop. When no more
 * can be answered, the list is told to grow. */
static void take_turn(void *context)
{
    result_set *self = context;
    self->turn = NULL;
    group_new_hits(self);
    bool has_served = !is_working(self) && serve_one(self);
    self->must_trim |= has_served;
    if (has_served && self->waiters.head)
        schedule_turn(self);
    else if (!is_working(self))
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
                            .is_grouped = search_request_groups(request),
                            .work = request->work,
                            .with_editions = request->with_editions,
                            .groups_all = request->with_editions && !request->takes_known_editions,
                            .label = *label,
                            .caller = g_strdup(request->caller),
                            .client_query = g_strdup(client_query),
                            .done = done,
                            .context = context};
    if (waiter->is_grouped && !set->works)
        set->works = work_list_new(set->list, set->limits, set->tasks, schedule_turn, set);
    /* A request with a shortened timeout must not shorten the time of those that are waiting. */
    if (!set->waiters.head || request->timeout == 0)
        hit_list_renew(set->list, request->caller, request->timeout);
    g_queue_push_tail_link(&set->waiters, &waiter->link);
    if (!is_working(set))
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
    g_clear_pointer(&set->works, work_list_free);
    hit_list_free(set->list);
    g_clear_pointer(&set->turn, task_cancel);
    g_free(set);
}

bool result_set_is_busy(const result_set *set)
{
    return set->waiters.head || set->turn || is_working(set);
}

void result_set_stop_growing(result_set *set)
{
    set->must_stop_growing = true;
    if (!is_working(set))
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
    return hit_list_memory(set->list) + (set->works ? work_list_memory(set->works) : 0);
}
