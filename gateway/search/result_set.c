#include "gateway/search/result_set.h"

#include "gateway/search/hit_list.h"

struct result_set {
    const config_limits *limits;
    hit_list *list;
    GQueue readings;
    timer *turn;
    bool has_served;
    loop_fn *rested;
    void *context;
};

struct reading {
    result_set *set;
    GList link;
    size_t first;
    size_t last; /* `first` - 1 if it is only for the count */
    bool rerun;
    bool has_waited; /* for a step, so that a stall is news about it */
    page_fn *done;
    void *context;
};

static bool is_listed(const GPtrArray *problems, const diag *problem)
{
    for (guint i = 0; i < problems->len; i++) {
        const diag *listed = problems->pdata[i];
        if (listed->code == problem->code && g_strcmp0(listed->details, problem->details) == 0)
            return diag_is_about_query(problem);
    }
    return false;
}

static void blame_sources(page *answer)
{
    for (guint i = 0; i < answer->reports->len; i++) {
        const source_report *report = answer->reports->pdata[i];
        const diag *problem = report->problem;
        if (!problem || is_listed(answer->problems, problem))
            continue;
        bool is_fault = !problem->details && !diag_is_about_query(problem);
        g_ptr_array_add(answer->problems,
                        diag_new(problem->code, is_fault ? report->source->name : problem->details,
                                 "source \"%s\": %s", report->source->name, problem->reason));
    }
}

static bool is_too_deep(const reading *waiter)
{
    return hit_list_is_merged(waiter->set->list) &&
           waiter->first > waiter->set->limits->paging_depth &&
           waiter->first <= MIN(waiter->last, hit_list_total(waiter->set->list));
}

static size_t last_allowed(const reading *waiter)
{
    const result_set *set = waiter->set;
    return hit_list_is_merged(set->list) ? MIN(waiter->last, set->limits->paging_depth)
                                         : waiter->last;
}

static bool is_settled(const reading *waiter)
{
    const hit_list *list = waiter->set->list;
    return waiter->last < waiter->first ? hit_list_has(list, 1, 0)
                                        : hit_list_has(list, waiter->first, last_allowed(waiter));
}

static void fill(const reading *waiter, page *answer)
{
    const hit_list *list = waiter->set->list;
    answer->total = hit_list_total(list);
    if (answer->total == 0)
        blame_sources(answer);
    size_t announced = MAX(hit_list_first_total(list), answer->total);
    if (answer->problems->len == 0 && waiter->first > MAX(announced, 1) &&
        waiter->last >= waiter->first)
        g_ptr_array_add(answer->problems, diag_new(DIAG_START_OUT_OF_RANGE, NULL,
                                                   "there are %zu records", answer->total));
    hit_list_fill(list, answer, last_allowed(waiter));
}

/* Makes the page, if that can be done now. */
static bool compose(const reading *waiter, page *answer)
{
    const result_set *set = waiter->set;
    const config_limits *limits = set->limits;
    hit_list_report(set->list, answer);
    if (is_too_deep(waiter)) {
        answer->total = hit_list_total(set->list);
        g_ptr_array_add(
            answer->problems,
            diag_new(DIAG_START_OUT_OF_RANGE, NULL,
                     "a merged list ends at position %zu (limits: paging-depth); narrow "
                     "the query, or ask one source",
                     limits->paging_depth));
    } else if (is_settled(waiter)) {
        fill(waiter, answer);
    } else if (waiter->has_waited && hit_list_is_stalled(set->list)) {
        blame_sources(answer);
    } else if (hit_list_is_merged(set->list) && result_set_memory(set) > limits->result_memory) {
        g_ptr_array_add(
            answer->problems,
            diag_new(DIAG_TOO_MANY_RECORDS, NULL,
                     "the records up to that position take more than %zu bytes (limits: "
                     "result-memory); narrow the query, or ask one source",
                     limits->result_memory));
    } else {
        return false;
    }
    return true;
}

static bool serve_one(result_set *self)
{
    for (GList *link = self->readings.head; link; link = link->next) {
        reading *waiter = link->data;
        g_auto(page) answer = page_new(waiter->first);
        answer.rerun = waiter->rerun;
        if (!compose(waiter, &answer))
            continue;
        self->has_served |= answer.problems->len == 0;
        g_queue_unlink(&self->readings, link);
        waiter->done(waiter->context, &answer);
        g_free(waiter);
        return true;
    }
    return false;
}

static void take_turn(void *context)
{
    result_set *self = context;
    bool served = false;
    while (serve_one(self))
        served = true;
    if (served)
        hit_list_trim(self->list);

    const reading *next = g_queue_peek_head(&self->readings);
    if (next)
        hit_list_grow(self->list, next->first, last_allowed(next));
    else
        hit_list_pause(self->list);
    for (GList *link = self->readings.head; link; link = link->next)
        ((reading *)link->data)->has_waited = true;
    self->rested(self->context);
}

static void schedule_turn(void *context)
{
    const result_set *self = context;
    timer_start(self->turn, 0);
}

result_set *result_set_new(loop *loop, const config_limits *limits, GPtrArray *sources,
                           const cql_query *query, loop_fn *rested, void *context)
{
    result_set *self = g_new(result_set, 1);
    *self = (result_set){.limits = limits,
                         .list = hit_list_new(loop, sources, query, schedule_turn, self),
                         .turn = timer_new(loop, take_turn, self),
                         .rested = rested,
                         .context = context};
    return self;
}

void result_set_free(result_set *set)
{
    g_assert(!result_set_is_busy(set));
    hit_list_free(set->list);
    timer_free(set->turn);
    g_free(set);
}

reading *result_set_read(result_set *set, const request *request, bool rerun, page_fn *done,
                         void *context)
{
    size_t count = MIN(request->count, set->limits->page_size);
    reading *waiter = g_new(reading, 1);
    *waiter = (reading){.set = set,
                        .link.data = waiter,
                        .first = request->start,
                        .last = request->start + count - 1,
                        .rerun = rerun,
                        .done = done,
                        .context = context};
    g_queue_push_tail_link(&set->readings, &waiter->link);
    hit_list_renew(set->list);
    schedule_turn(set);
    return waiter;
}

void reading_cancel(reading *reading)
{
    g_queue_unlink(&reading->set->readings, &reading->link);
    schedule_turn(reading->set);
    g_free(reading);
}

bool result_set_is_busy(const result_set *set)
{
    return set->readings.length > 0;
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
