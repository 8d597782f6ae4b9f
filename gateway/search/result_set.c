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

typedef struct {
    errand errand;
    result_set *set;
    GList link;
    size_t first;
    size_t last;   /* `first` - 1 if it is only for the count */
    size_t sample; /* how many hits from position 1 it needs too */
    set_label label;
    bool has_waited; /* for a step, so that a stall is news about it */
    page_fn *done;
    void *context;
} reading;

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

static void fill(const reading *waiter, page *answer)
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
    } else if (has_sample(waiter) && hit_list_has(set->list, waiter->first, last_allowed(waiter))) {
        fill(waiter, answer);
    } else if (waiter->has_waited && hit_list_is_stalled(set->list)) {
        page_blame_sources(answer);
    } else if (hit_list_must_hold_all(set->list) &&
               result_set_memory(set) > limits->result_memory) {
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
        if (!compose(waiter, &answer))
            continue;
        answer.set = waiter->label;
        self->has_served |= answer.problems->len == 0 || hit_list_has_hits(self->list);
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
    if (hit_list_is_in_doubt(self->list))
        return;
    bool served = false;
    while (serve_one(self))
        served = true;
    if (served)
        hit_list_trim(self->list);

    const reading *next = g_queue_peek_head(&self->readings);
    if (!next)
        hit_list_pause(self->list);
    else if (!has_sample(next))
        hit_list_grow(self->list, 1, next->sample);
    else
        hit_list_grow(self->list, next->first, last_allowed(next));
    for (GList *link = self->readings.head; link; link = link->next)
        ((reading *)link->data)->has_waited = true;
    self->rested(self->context);
}

static void schedule_turn(void *context)
{
    const result_set *self = context;
    timer_start(self->turn, 0);
}

static void cancel_reading(errand *errand)
{
    g_autofree reading *waiter = (reading *)errand;
    g_queue_unlink(&waiter->set->readings, &waiter->link);
    schedule_turn(waiter->set);
}

static glimpse take_glimpse(const errand *errand, size_t most)
{
    const reading *waiter = (const reading *)errand;
    return hit_list_glimpse(waiter->set->list, waiter->first == 1 ? most : 0);
}

errand *result_set_read(result_set *set, const request *request, const set_label *label,
                        page_fn *done, void *context)
{
    size_t count = MIN(request->count, set->limits->page_size);
    reading *waiter = g_new(reading, 1);
    *waiter = (reading){.errand = {cancel_reading, take_glimpse},
                        .set = set,
                        .link.data = waiter,
                        .first = request->start,
                        .last = request->start + count - 1,
                        .sample = MIN(request->sample, set->limits->paging_depth),
                        .label = *label,
                        .done = done,
                        .context = context};
    /* One client's haste must not cut short what another is waiting for. */
    if (!result_set_is_busy(set) || request->timeout == 0)
        hit_list_renew(set->list, request->timeout);
    g_queue_push_tail_link(&set->readings, &waiter->link);
    schedule_turn(set);
    return &waiter->errand;
}

result_set *result_set_new(loop *loop, const config_limits *limits, const search_plan *plan,
                           journal *journal, loop_fn *rested, void *context)
{
    result_set *self = g_new(result_set, 1);
    *self = (result_set){.limits = limits,
                         .list = hit_list_new(loop, plan, journal, schedule_turn, self),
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
