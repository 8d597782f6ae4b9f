/* How a list grows. When its branches have fetched a round, any sorting is checked, the round is
 * offered to other nodes, and it is then made into hits. Each of those is a task or a wait. */
#include "gateway/search/hit_list_private.h"
#include "gateway/search/journal_entry.h"

/* Translations are counted whenever they have grown by this many bytes. */
enum { TRANSLATED_AT_ONCE = 256 * 1024 };

static bool is_fetching(const hit_list *self)
{
    for (guint i = 0; i < self->live->len; i++)
        if (source_search_at(self->live, i)->fetching)
            return true;
    return false;
}

static void begin_tail(hit_list *self)
{
    for (guint i = 0; i < self->live->len; i++) {
        source_search *each = source_search_at(self->live, i);
        if (each->taken >= BEFORE_TAIL && hit_ordering_allows_tail(self->ordering, each))
            self->tail = tail_new(each);
    }
}

static guint count_finders(const hit_list *self)
{
    guint finders = 0;
    for (guint i = 0; i < self->live->len; i++)
        finders += !source_search_at(self->live, i)->report.problem &&
                   source_search_at(self->live, i)->first_hits > 0;
    return finders;
}

/* When all have answered, some get the shares of those that have found nothing. */
static void fill_first_round(hit_list *self)
{
    if (self->has_begun || is_fetching(self))
        return;
    size_t share = first_share(count_finders(self));
    for (guint i = 0; i < self->live->len; i++) {
        source_search *each = source_search_at(self->live, i);
        if (each->arrived && each->arrived->len < MIN(share, source_search_remaining(each)))
            source_search_fetch_more(each, share - each->arrived->len);
    }
}

static bool is_round_of_use(hit_list *self)
{
    bool has_failure = false;
    bool is_doomed = false;
    for (guint i = 0; i < self->live->len; i++) {
        source_search *each = source_search_at(self->live, i);

        const diag *problem = each->report.problem;
        has_failure |= problem != NULL;
        /* A sound source is not given up because a leap is too long for one request. */
        is_doomed |= problem && (problem->code == DIAG_SORT_VALUE_MISSING ||
                                 (self->is_leaping && each->was_answering));
    }
    return !is_doomed && (!has_failure || count_finders(self) > 0);
}

static size_t count_work(const hit_list *self)
{
    size_t size = self->tail ? 0 : hit_ordering_work(self->ordering);
    for (guint i = 0; i < self->live->len; i++)
        size += source_search_work(source_search_at(self->live, i));
    return size;
}

static void renew(hit_list *self);

static void tell_of_change(hit_list *self)
{
    if (self->state == LIST_READY && self->is_to_be_renewed)
        renew(self);
    self->changed(self->context);
}

static void on_task_done(void *context)
{
    hit_list *self = context;
    self->task = NULL;
    self->state = LIST_READY;
    source_searches_postpone(self->live, loop_now(self->owner.loop) - self->task_began);
    self->after_task(self);
    tell_of_change(self);
}

static void start_task(hit_list *self, size_t size, step_fn *step, list_fn *after)
{
    self->memory_before_task = hit_list_memory(self);
    self->had_faults_before_task = hit_list_has_faults(self);
    self->task_began = loop_now(self->owner.loop);
    self->after_task = after;
    self->state = LIST_IN_TASK;
    self->task = task_start(self->owner.tasks,
                            &(task_order){self->owner.caller, size, step, on_task_done, self});
}

static bool assemble(void *context)
{
    return hit_ordering_step(((hit_list *)context)->ordering);
}

static bool extend_tail(void *context)
{
    return tail_take_step(((hit_list *)context)->tail);
}

static void give_up_failed(hit_list *self)
{
    guint before = self->live->len;
    for (guint i = before; i-- > 0;)
        if (source_search_at(self->live, i)->report.problem)
            g_ptr_array_remove_index(self->live, i);
    if (self->live->len < before)
        source_searches_excuse(self->live);
}

static void finish_round(hit_list *self)
{
    self->first_total = self->has_begun ? self->first_total : hit_list_total(self);
    self->has_begun = true;
    if (self->finders == 1)
        begin_tail(self);
}

static void ask_journal(hit_list *self);
static void take_missed_step(hit_list *self);

static void finish_step(hit_list *self)
{
    if (!self->tail)
        finish_round(self);
    if (!self->missed.head)
        return;
    g_bytes_unref(g_queue_pop_head(&self->missed));
    if (self->missed.head)
        take_missed_step(self);
    else
        ask_journal(self);
}

/* Makes hits of what has arrived, here or at another node. */
static void take_step(hit_list *self)
{
    if (!self->tail) {
        give_up_failed(self);
        self->finders = self->has_begun ? self->finders : count_finders(self);
        hit_ordering_begin_round(self->ordering, self->live, self->finders > 1);
    }
    start_task(self, count_work(self), self->tail ? extend_tail : assemble, finish_step);
}

static bool restore_step(void *context)
{
    hit_list *self = context;
    step_restore(g_queue_peek_head(&self->missed), self->live);
    return false;
}

static void take_missed_step(hit_list *self)
{
    start_task(self, g_bytes_get_size(g_queue_peek_head(&self->missed)), restore_step, take_step);
}

static void on_journal(void *context, const GPtrArray *missed)
{
    hit_list *self = context;
    g_autoptr(GBytes) offered = g_steal_pointer(&self->own_step);
    self->state = LIST_READY;
    for (guint i = 0; i < missed->len; i++)
        g_queue_push_tail(&self->missed, g_bytes_ref(missed->pdata[i]));
    if (missed->len > 0)
        take_missed_step(self);
    else if (offered)
        take_step(self);
    tell_of_change(self);
}

/* Offers its own step, if it has one, and asks for those that other nodes have taken. */
static void ask_journal(hit_list *self)
{
    if (journal_offer(self->journal, self->own_step, on_journal, self)) {
        self->state = LIST_AT_JOURNAL;
    } else if (self->own_step) {
        g_clear_pointer(&self->own_step, g_bytes_unref);
        take_step(self);
    }
}

static bool write_step(void *context)
{
    hit_list *self = context;
    self->own_step = step_write(self->live, !self->tail);
    return false;
}

static void decide_on_step(hit_list *self)
{
    self->stalled = self->tail ? self->stalled : !is_round_of_use(self);
    if (self->stalled)
        return;
    if (self->journal && !(self->tail && tail_is_rereading(self->tail)))
        start_task(self, count_work(self), write_step, ask_journal);
    else
        take_step(self);
}

static void finish_fetching(hit_list *self, const source_search *last)
{
    if (self->tail || !hit_ordering_sorts(self->ordering)) {
        self->stalled = self->tail && !last->arrived;
        decide_on_step(self);
        return;
    }
    hit_ordering_begin_check(self->ordering, self->live);
    start_task(self, count_work(self), assemble, decide_on_step);
}

static void fetch_rest(source_search *each)
{
    source_search_fetch_more(
        each, MIN(source_search_remaining(each) - each->arrived->len, LARGEST_ROUND));
}

/* One source with huge records must not cost the others their place in the list. */
static void check_size(const hit_list *self, source_search *each)
{
    size_t most = self->limits->result_memory / 2;
    if (each->size <= most || self->live->len == 1 || (self->has_begun && self->finders < 2))
        return;
    source_search_cancel(each);
    source_search_fail(each, diag_new(DIAG_RECORD_TOO_LARGE, NULL,
                                      "the records of one round take more than %zu bytes (half of "
                                      "limits: result-memory)",
                                      most));
}

static void on_search(void *context, source_search *answered)
{
    hit_list *self = context;
    check_size(self, answered);
    if (!answered->fetching && !self->tail && hit_ordering_needs_rest(self->ordering, answered))
        fetch_rest(answered);
    fill_first_round(self);
    if (!is_fetching(self))
        finish_fetching(self, answered);
    tell_of_change(self);
}

/* Translating a long query takes time, so each source has a step of its own. */
static bool add_search(void *context)
{
    hit_list *self = context;
    guint rank = self->searches->len;
    if (rank == self->breakers->len)
        return false;
    source_search *added =
        source_search_new(&self->owner, self->breakers->pdata[rank], &self->asked);
    added->rank = rank;
    g_ptr_array_add(self->searches, added);
    if (added->cursor)
        g_ptr_array_add(self->live, added);
    self->translated += source_search_memory(added);
    return self->translated < TRANSLATED_AT_ONCE;
}

static void drop_query(hit_list *self)
{
    if (self->asked.query)
        cql_query_unref((cql_query *)g_steal_pointer(&self->asked.query));
}

static void finish_translating(hit_list *self)
{
    if (self->searches->len == self->breakers->len)
        drop_query(self);
}

static void translate_more(hit_list *self)
{
    self->translated = 0;
    start_task(self, 0, add_search, finish_translating);
}

static void renew(hit_list *self)
{
    if (self->asked.query)
        return;
    self->is_to_be_renewed = false;
    source_searches_renew(self->live, self->shorter_timeout);
    if (self->journal && !is_fetching(self))
        ask_journal(self);
}

void hit_list_renew(hit_list *list, const char *caller, milliseconds shorter)
{
    list->owner.caller = list->owner.caller ? list->owner.caller : g_strdup(caller);
    list->is_to_be_renewed = true;
    list->shorter_timeout = shorter;
    if (list->state == LIST_READY && list->searches->len == 0 && list->asked.query)
        translate_more(list);
    else if (list->state == LIST_READY)
        renew(list);
}

hit_list *hit_list_new(loop *loop, const config_limits *limits, const search_plan *plan,
                       journal *journal, loop_fn *changed, void *context)
{
    hit_list *self = g_new(hit_list, 1);
    *self =
        (hit_list){.limits = limits,
                   .breakers = plan->breakers,
                   .asked = plan->asked,
                   .owner = {loop, plan->tasks, plan->incoming, NULL, on_search, self},
                   .searches = g_ptr_array_new_with_free_func((GDestroyNotify)source_search_free),
                   .live = g_ptr_array_new(),
                   .ordering = hit_ordering_new(plan, journal),
                   .journal = journal,
                   .matches = plan->database->matches,
                   .changed = changed,
                   .context = context};
    self->asked.query = cql_query_ref(plan->asked.query);
    self->placed = hit_ordering_placed(self->ordering);
    return self;
}

void hit_list_free(hit_list *list)
{
    g_clear_pointer(&list->task, task_cancel);
    drop_query(list);
    g_queue_clear_full(&list->missed, (GDestroyNotify)g_bytes_unref);
    g_clear_pointer(&list->own_step, g_bytes_unref);
    tasks_discard(list->owner.tasks, list->tail ? tail_memory(list->tail) : 0,
                  (GDestroyNotify)tail_free, list->tail);
    tasks_discard(list->owner.tasks, hit_ordering_memory(list->ordering),
                  (GDestroyNotify)hit_ordering_free, list->ordering);
    g_ptr_array_unref(list->live);
    g_ptr_array_unref(list->searches);
    g_free(list->owner.caller);
    g_free(list);
}

void hit_list_grow(hit_list *list, const char *caller, size_t first, size_t last)
{
    if (is_fetching(list))
        return;
    g_free(list->owner.caller);
    list->owner.caller = g_strdup(caller);
    if (list->asked.query) {
        translate_more(list);
        return;
    }
    list->stalled = false;
    list->is_leaping = first > list->placed->len + 1;
    if (list->tail) {
        tail_fetch(list->tail, hit_list_missing_in_tail(list, first, last),
                   last - list->placed->len);
        return;
    }
    size_t share = first_share(list->has_begun ? list->finders : list->searches->len);
    for (guint i = 0; i < list->live->len; i++) {
        source_search *each = source_search_at(list->live, i);
        bool is_needed = !list->has_begun || each->report.problem ||
                         hit_ordering_needs(list->ordering, list->live, each);
        if (hit_ordering_needs_rest(list->ordering, each))
            fetch_rest(each);
        else if (is_needed && !each->arrived)
            source_search_fetch(each, each->taken + 1, MIN(each->taken + share, LARGEST_ROUND));
    }
    fill_first_round(list);
}

void hit_list_pause(hit_list *list)
{
    for (guint i = 0; i < list->live->len; i++)
        source_search_cancel(source_search_at(list->live, i));
}

void hit_list_shrink(hit_list *list)
{
    hit_list_pause(list);
    for (guint i = 0; i < list->live->len; i++)
        source_search_set_arrived(source_search_at(list->live, i), NULL);
    if (list->tail)
        tail_empty(list->tail, 1, 0);
}

void hit_list_trim(hit_list *list, size_t first, size_t last)
{
    size_t head = list->placed->len;
    if (list->tail)
        tail_trim(list->tail, MAX(first, head + 1) - head, MAX(last, head) - head,
                  list->limits->result_memory / 8);
}
