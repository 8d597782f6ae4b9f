#include "gateway/search/result_set.h"

#include "gateway/search/hit_list.h"

struct result_set {
    const config_limits *limits;
    hit_list *list;
    GQueue readings;
    tasks *tasks;
    task *turn; /* or NULL */
    bool has_served;
    size_t memory; /* when the turn began */
    bool is_to_be_trimmed;
    bool must_stop_growing;
    bool has_outgrown;
    result_set_owner owner;
};

typedef struct {
    pending_search pending;
    result_set *set;
    GList link;
    size_t first;
    size_t last;   /* `first` - 1 if it is only for the count */
    size_t sample; /* how many hits from position 1 it needs too */
    set_label label;
    char *caller;
    char *reader;
    bool has_waited; /* for a step, so that a stall is news about it */
    page_fn *done;
    void *context;
} reading;

typedef enum {
    MUST_WAIT,
    HAS_PAGE,
    IS_TOO_DEEP,
    SOURCES_HAVE_FAILED,
    IS_TOO_LARGE,
    IS_OVER_SHARE,
} outcome;

static bool is_too_deep(const reading *waiter)
{
    const result_set *set = waiter->set;
    return hit_list_is_merged(set->list) && waiter->first > set->limits->paging_depth &&
           waiter->first <= MIN(waiter->last, hit_list_total(set->list));
}

static size_t last_allowed(const reading *waiter)
{
    const result_set *set = waiter->set;
    return hit_list_is_merged(set->list) ? MIN(waiter->last, set->limits->paging_depth)
                                         : waiter->last;
}

static bool has_sample(const reading *waiter)
{
    return hit_list_has(waiter->set->list, 1, waiter->sample);
}

static void fill(const reading *waiter, result_page *answer)
{
    const hit_list *list = waiter->set->list;
    answer->total = hit_list_total(list);
    answer->is_exact = hit_list_is_exact(list);
    if (answer->total == 0)
        page_blame_sources(answer);
    size_t announced = MAX(hit_list_first_total(list), answer->total);
    if (answer->problems->len == 0 && waiter->first > MAX(announced, 1) &&
        waiter->last >= waiter->first)
        g_ptr_array_add(answer->problems, diag_new(DIAG_START_OUT_OF_RANGE, NULL,
                                                   "there are %zu records", answer->total));
    hit_list_copy(list, 1, waiter->sample, answer->sample);
    hit_list_copy(list, waiter->first, last_allowed(waiter), answer->hits);
    for (guint i = 0; i < answer->hits->len; i++)
        if (answer->hits->pdata[i])
            ((hit *)answer->hits->pdata[i])->is_served = true;
}

static outcome outcome_for(const reading *waiter)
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

static diag *explain_limit(const config_limits *limits, outcome reached)
{
    if (reached == IS_TOO_DEEP)
        return diag_new(DIAG_START_OUT_OF_RANGE, NULL,
                        "a merged list ends at position %zu (limits: paging-depth); narrow "
                        "the query, or ask one source",
                        limits->paging_depth);
    if (reached == IS_TOO_LARGE)
        return diag_new(DIAG_TOO_MANY_RECORDS, NULL,
                        "the records up to that position take more than %zu bytes (limits: "
                        "result-memory); narrow the query, or ask one source",
                        limits->result_memory);
    return diag_new(
        DIAG_UNAVAILABLE, NULL,
        "the memory for searches under way is full, and this address has the most of it "
        "(limits: result-memory); try again, or ask for fewer records");
}

static void compose(const reading *waiter, outcome reached, result_page *answer)
{
    const result_set *set = waiter->set;
    hit_list_report(set->list, answer);
    answer->set = waiter->label;
    answer->total = reached == IS_TOO_DEEP ? hit_list_total(set->list) : 0;
    if (reached == HAS_PAGE)
        fill(waiter, answer);
    else if (reached == SOURCES_HAVE_FAILED)
        page_blame_sources(answer);
    else
        g_ptr_array_add(answer->problems, explain_limit(set->limits, reached));

    if (reached == HAS_PAGE && waiter->reader) {
        g_autofree char *fingerprint = hit_list_fingerprint(set->list);
        set->owner.serving(set->owner.context, waiter->reader, fingerprint, answer);
    }
}

static void free_reading(reading *waiter)
{
    g_free(waiter->caller);
    g_free(waiter->reader);
    g_free(waiter);
}

/* Callers that share a set take turns in it. */
static void let_another_go_first(result_set *self, const char *caller)
{
    for (GList *link = self->readings.head; link; link = link->next) {
        if (!g_str_equal(((const reading *)link->data)->caller, caller)) {
            g_queue_unlink(&self->readings, link);
            g_queue_push_head_link(&self->readings, link);
            return;
        }
    }
}

static void serve(reading *waiter, outcome reached)
{
    result_set *set = waiter->set;
    g_auto(result_page) answer = page_new(waiter->first);
    compose(waiter, reached, &answer);
    set->has_served |= answer.problems->len == 0 || hit_list_has_hits(set->list);
    set->has_outgrown = reached >= IS_TOO_LARGE;
    g_queue_unlink(&set->readings, &waiter->link);
    let_another_go_first(set, waiter->caller);
    waiter->done(waiter->context, &answer);
    free_reading(waiter);
}

static bool serve_one(result_set *self)
{
    self->memory = hit_list_memory(self->list);
    for (GList *link = self->readings.head; link; link = link->next) {
        outcome reached = outcome_for(link->data);
        if (reached != MUST_WAIT) {
            serve(link->data, reached);
            return true;
        }
    }
    return false;
}

static void grow_for_next(result_set *self)
{
    const reading *next = g_queue_peek_head(&self->readings);
    if (self->must_stop_growing || (self->has_outgrown && !next))
        hit_list_shrink(self->list);
    self->must_stop_growing = false;
    if (self->is_to_be_trimmed)
        hit_list_trim(self->list, next ? next->first : 1, next ? next->last : 0);
    self->is_to_be_trimmed = false;

    if (!next)
        hit_list_pause(self->list);
    else if (!has_sample(next))
        hit_list_grow(self->list, next->caller, 1, next->sample);
    else
        hit_list_grow(self->list, next->caller, next->first, last_allowed(next));
    for (GList *link = self->readings.head; link; link = link->next)
        ((reading *)link->data)->has_waited = true;
}

static void schedule_turn(void *context);

/* A turn serves one request at most, so that many cannot hold up the loop. */
static void take_turn(void *context)
{
    result_set *self = context;
    self->turn = NULL;
    bool has_served = !hit_list_is_working(self->list) && serve_one(self);
    self->is_to_be_trimmed |= has_served;
    if (has_served && self->readings.head)
        schedule_turn(self);
    else if (!hit_list_is_working(self->list))
        grow_for_next(self);
    self->owner.rested(self->owner.context);
}

static void schedule_turn(void *context)
{
    result_set *self = context;
    const reading *next = g_queue_peek_head(&self->readings);
    if (!self->turn)
        self->turn =
            task_start(self->tasks, &(task_order){next ? next->caller : hit_list_caller(self->list),
                                                  .done = take_turn, .context = self});
}

static void cancel_reading(pending_search *pending)
{
    reading *waiter = (reading *)pending;
    g_queue_unlink(&waiter->set->readings, &waiter->link);
    schedule_turn(waiter->set);
    free_reading(waiter);
}

static search_progress take_progress(const pending_search *pending, size_t most)
{
    const reading *waiter = (const reading *)pending;
    return hit_list_progress(waiter->set->list, waiter->first == 1 ? most : 0);
}

pending_search *result_set_read(result_set *set, const search_request *request,
                                const set_label *label, const char *reader, page_fn *done,
                                void *context)
{
    size_t count = MIN(request->count, set->limits->page_size);
    reading *waiter = g_new(reading, 1);
    *waiter = (reading){.pending = {cancel_reading, take_progress},
                        .set = set,
                        .link.data = waiter,
                        .first = request->start,
                        .last = request->start + count - 1,
                        .sample = MIN(request->sample, set->limits->paging_depth),
                        .label = *label,
                        .caller = g_strdup(request->caller),
                        .reader = g_strdup(reader),
                        .done = done,
                        .context = context};
    /* One client's haste must not cut short what another is waiting for. */
    if (!set->readings.head || request->timeout == 0)
        hit_list_renew(set->list, request->caller, request->timeout);
    g_queue_push_tail_link(&set->readings, &waiter->link);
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
    g_assert(!set->readings.head);
    hit_list_free(set->list);
    g_clear_pointer(&set->turn, task_cancel);
    g_free(set);
}

bool result_set_is_busy(const result_set *set)
{
    return set->readings.head || set->turn || hit_list_is_working(set->list);
}

void result_set_stop_growing(result_set *set)
{
    set->must_stop_growing = true;
    if (!hit_list_is_working(set->list))
        schedule_turn(set);
}

bool result_set_has_outgrown(const result_set *set)
{
    return set->has_outgrown;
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
