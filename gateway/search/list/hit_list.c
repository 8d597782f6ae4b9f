/* The states of a list. It first prepares and translates the query, and then goes from IDLE back to
 * IDLE once for each round. A state in brackets is passed over unless the list is of that kind.
 *
 *     NEW --> PREPARING --> TRANSLATING <--> UNTRANSLATED
 *                            |
 *                            v
 *     +------------------> IDLE <---------------------------> [CATCHING_UP: shared]
 *     |                      | ^                                     |
 *     |           told to    | | paused                              | other nodes
 *     |           grow       v |                                     | are ahead
 *     |                  FETCHING <------------+ told to grow        |
 *     |                      |                 |                     |
 *     |           [CHECKING_ORDER: sorted]     |                     |
 *     |                      |                 |                     |
 *     |                      +------------> STALLED                  |
 *     |                      |  the round is unusable                |
 *     |              [ENCODING: shared]                              |
 *     |                      |            another node was first     v
 *     |              [OFFERING: shared] ----------------------> [RESTORING: shared]
 *     |                      |                                       |
 *     |                      v                                       |
 *     +------------------- ADDING <----------------------------------+
 *
 * A new request makes a shared list catch up, whether it is IDLE or STALLED. After adding another
 * node's round, the list restores the next one or catches up again, until none is left.
 *
 * The table `states` has every transition, and change_state() is the only place that makes one. */
#include "gateway/search/list/hit_list.h"

#include "gateway/search/fetching/first_round.h"
#include "gateway/search/fetching/prepared_query.h"
#include "gateway/search/fetching/source_searches.h"
#include "gateway/search/list/hit_ordering.h"
#include "gateway/search/list/list_progress.h"
#include "gateway/search/list/replica.h"
#include "gateway/search/list/sparse_tail.h"

typedef enum {
    LIST_NEW,
    LIST_PREPARING,      /* a task finds the forms of the query's words */
    LIST_UNTRANSLATED,   /* some sources have no native query yet */
    LIST_TRANSLATING,    /* a task translates the query for some of them */
    LIST_IDLE,           /* nothing happens until the list is told to grow */
    LIST_STALLED,        /* like IDLE, after a round that could not be used */
    LIST_FETCHING,       /* at least one source is fetching its part of a round */
    LIST_CHECKING_ORDER, /* a task checks that the round fits into a sorted list */
    LIST_ENCODING,       /* a task encodes the round for the journal */
    LIST_OFFERING,       /* the journal is to say whether this round or another node's counts */
    LIST_CATCHING_UP,    /* the journal is to say whether other nodes have added rounds */
    LIST_RESTORING,      /* a task gives the sources another node's round */
    LIST_ADDING,         /* a task makes hits of the round's records */
} list_state;

#define TO(state) (1U << LIST_##state)

static const struct {
    const char *name;
    bool is_working; /* see hit_list_is_working() */
    unsigned successors;
} states[] = {
    [LIST_NEW] = {"new", false, TO(PREPARING)},
    [LIST_PREPARING] = {"preparing", true, TO(TRANSLATING)},
    [LIST_UNTRANSLATED] = {"untranslated", false, TO(TRANSLATING)},
    [LIST_TRANSLATING] = {"translating", true, TO(UNTRANSLATED) | TO(IDLE)},
    [LIST_IDLE] = {"idle", false, TO(FETCHING) | TO(CATCHING_UP)},
    [LIST_STALLED] = {"stalled", false, TO(FETCHING) | TO(CATCHING_UP)},
    [LIST_FETCHING] = {"fetching", false,
                       TO(IDLE) | TO(CHECKING_ORDER) | TO(STALLED) | TO(ENCODING) | TO(ADDING)},
    [LIST_CHECKING_ORDER] = {"checking order", true, TO(STALLED) | TO(ENCODING) | TO(ADDING)},
    [LIST_ENCODING] = {"encoding", true, TO(OFFERING) | TO(ADDING)},
    [LIST_OFFERING] = {"offering", true, TO(RESTORING) | TO(ADDING)},
    [LIST_CATCHING_UP] = {"catching up", true, TO(RESTORING) | TO(IDLE) | TO(STALLED)},
    [LIST_RESTORING] = {"restoring", true, TO(ADDING)},
    [LIST_ADDING] = {"adding", true, TO(IDLE) | TO(RESTORING) | TO(CATCHING_UP)},
};

/* What kind of round comes next. A list only moves down this order, in finish_adding(). */
typedef enum {
    PHASE_FIRST_ROUND,  /* it is not yet known which sources have hits */
    PHASE_LATER_ROUNDS, /* the sources' records are fetched in order, and all hits are kept */
    PHASE_SPARSE_TAIL,  /* only one source has hits, and it is read wherever a page is asked for */
} list_phase;

/* A source's share doubles in each round, up to this: for example 20, 40, 80, 160, 320, 500. */
enum { LARGEST_SHARE = 500 };

/* A lone source's list continues as a sparse tail after at least this many records. */
enum { BEFORE_TAIL = 300 };

/* A task ends after translations of this many bytes, so that their memory is counted. */
enum { TRANSLATED_AT_ONCE = 256 * 1024 };

/* While sources are fetching, the owner is told after this many bytes have come. */
enum { MOST_UNTOLD = 128 * 1024 };

struct hit_list {
    list_state state;
    list_state previous_state; /* LIST_CATCHING_UP may have to return to it */
    list_phase phase;

    const config_limits *limits;
    const GPtrArray *breakers;
    bool merges_duplicates;
    prepared_query *query; /* it is freed after the first round */
    size_t translated;     /* bytes, in LIST_TRANSLATING */

    source_search_owner owner;
    GPtrArray *sources;      /* of source_search, in the database's order */
    GPtrArray *active;       /* those that took the query and have not been given up */
    guint sources_with_hits; /* in the first round */
    bool round_jumps_ahead;  /* the round is for a page that does not follow the hits so far */

    hit_ordering *ordering;
    const GPtrArray *placed; /* the ordering's hits, from position 1 */
    sparse_tail *tail;       /* the positions after those, in PHASE_SPARSE_TAIL */
    size_t first_total;
    replica *replica; /* NULL unless other nodes share the list */

    /* A task may be on a worker, and then nothing else may look at the sources or the hits. */
    task *task;
    milliseconds task_began;
    size_t memory_before_task;
    bool had_faults_before_task;

    /* A call of hit_list_renew() that has not taken effect yet. */
    bool is_renewal_due;
    milliseconds shorter_timeout;

    size_t untold_size; /* at least the bytes that have come since `changed` was last called */
    loop_fn *changed;
    void *context;
};

static void start_task_of_state(hit_list *self);

static void change_state(hit_list *self, list_state next)
{
    if (!(states[self->state].successors & 1U << next))
        g_error("a hit list cannot go from \"%s\" to \"%s\"", states[self->state].name,
                states[next].name);
    self->previous_state = self->state;
    self->state = next;
    start_task_of_state(self);
}

/* ---- Translating the query ---- */

static bool prepare_query(void *context)
{
    prepared_query_prepare(((hit_list *)context)->query);
    return false;
}

static size_t size_of_query(const hit_list *self)
{
    return prepared_query_work(self->query);
}

static void finish_preparing(hit_list *self)
{
    if (hit_ordering_ranks(self->ordering))
        hit_ordering_set_keywords(self->ordering, prepared_query_take_keywords(self->query));
    hit_ordering_add_tags(self->ordering, &self->owner.wanted);
    change_state(self, LIST_TRANSLATING);
}

static bool translate_for_next_source(void *context)
{
    hit_list *self = context;
    guint number = self->sources->len;
    if (number == self->breakers->len)
        return false;
    source_search *added =
        prepared_query_translate(self->query, &self->owner, self->breakers->pdata[number]);
    added->number = number;
    g_ptr_array_add(self->sources, added);
    if (added->cursor)
        g_ptr_array_add(self->active, added);
    self->translated += source_search_memory(added);
    return self->translated < TRANSLATED_AT_ONCE;
}

static void finish_translating(hit_list *self)
{
    bool is_complete = self->sources->len == self->breakers->len;
    self->translated = 0;

    change_state(self, is_complete ? LIST_IDLE : LIST_UNTRANSLATED);
}

/* ---- Fetching a round ---- */

/* Gives NULL if the catalogues get no narrower search, which is of use only to a ranked list. */
static prepared_query *query_to_narrow(const hit_list *self)
{
    return hit_ordering_ranks(self->ordering) ? self->query : NULL;
}

static void fetch_rest(source_search *from)
{
    source_search_fetch_more(
        from, MIN(source_search_remaining(from) - from->received->len, LARGEST_SHARE));
}

/* A source that still has its records from a paused or stalled round is not asked again. */
static void fetch_round(hit_list *self)
{
    bool is_first = self->phase == PHASE_FIRST_ROUND;
    size_t share = first_round_share(is_first ? self->sources->len : self->sources_with_hits);
    for (guint i = 0; i < self->active->len; i++) {
        source_search *each = source_search_at(self->active, i);
        bool is_needed = is_first || each->report.problem ||
                         hit_ordering_needs(self->ordering, self->active, each);
        if (hit_ordering_needs_rest(self->ordering, each))
            fetch_rest(each);
        else if (is_needed && !each->received)
            source_search_fetch(each, each->taken + 1, MIN(each->taken + share, LARGEST_SHARE));
    }
    if (is_first)
        first_round_begin(self->active, query_to_narrow(self));
}

/* Returns the first of those positions that the tail lacks, counted from the tail's start; or 0. */
static size_t first_missing_in_tail(const hit_list *self, size_t first, size_t last)
{
    size_t head = self->placed->len;
    return last <= head ? 0
                        : sparse_tail_missing(self->tail, MAX(first, head + 1) - head, last - head);
}

/* One source with huge records must not use up the memory that the others need. */
static void limit_round_size(const hit_list *self, source_search *from)
{
    size_t most = self->limits->result_memory / 2;
    bool is_alone =
        self->active->len == 1 || (self->phase != PHASE_FIRST_ROUND && !hit_list_is_merged(self));
    if (from->size <= most || is_alone)
        return;
    source_search_cancel(from);
    source_search_fail(from, diag_new(DIAG_RECORD_TOO_LARGE, NULL,
                                      "the records of one round take more than %zu bytes (half of "
                                      "limits: result-memory)",
                                      most));
}

/* Whether the source has failed in a way that must fail the request, so that the list does not go
 * on without it. Either the client asked for that, with a sort key whose missing value is "abort".
 * Or the source was answering, and timed out only because the client jumped far ahead; then it is
 * kept for the next request. */
static bool blocks_round(const hit_list *self, const source_search *from)
{
    const diag *problem = from->report.problem;
    return problem && (problem->code == DIAG_SORT_VALUE_MISSING ||
                       (self->round_jumps_ahead && from->was_answering));
}

static bool may_be_empty(const hit_list *self)
{
    g_autoptr(GPtrArray) reports = g_ptr_array_new();
    source_searches_report(self->sources, reports);
    return self->phase == PHASE_FIRST_ROUND && source_reports_allow_empty(reports);
}

/* A round in which sources failed is used only if another source has hits, or if they are optional
 * and the list has none of their records yet. */
static bool is_round_usable(const hit_list *self)
{
    bool has_failure = false;
    for (guint i = 0; i < self->active->len; i++) {
        const source_search *each = source_search_at(self->active, i);
        if (blocks_round(self, each))
            return false;
        has_failure |= each->report.problem != NULL;
    }
    return !has_failure || source_searches_count_with_hits(self->active) > 0 || may_be_empty(self);
}

/* ---- Adding a round to the list ---- */

static void give_up_failed_sources(hit_list *self)
{
    guint before = self->active->len;
    for (guint i = before; i-- > 0;)
        if (source_search_at(self->active, i)->report.problem)
            g_ptr_array_remove_index(self->active, i);
    if (self->active->len < before)
        source_searches_grant_grace(self->active);
}

/* Makes hits of the round that the sources hold, whether this node or another has fetched it. */
static void add_round(hit_list *self)
{
    if (self->phase != PHASE_SPARSE_TAIL) {
        give_up_failed_sources(self);
        if (self->phase == PHASE_FIRST_ROUND)
            self->sources_with_hits = source_searches_count_with_hits(self->active);
        hit_ordering_begin_round(self->ordering, self->active, hit_list_is_merged(self));
    }
    change_state(self, LIST_ADDING);
}

/* Other nodes need not hear of records that were only fetched again. */
static void use_round(hit_list *self)
{
    if (self->replica &&
        !(self->phase == PHASE_SPARSE_TAIL && sparse_tail_is_refetching(self->tail)))
        change_state(self, LIST_ENCODING);
    else
        add_round(self);
}

static void use_round_or_stall(hit_list *self)
{
    if (is_round_usable(self))
        use_round(self);
    else
        change_state(self, LIST_STALLED);
}

static void finish_fetching(hit_list *self, const source_search *last)
{
    if (self->phase == PHASE_FIRST_ROUND)
        first_round_end(self->active, query_to_narrow(self));
    if (self->phase == PHASE_SPARSE_TAIL) {
        if (last->received)
            use_round(self);
        else
            change_state(self, LIST_STALLED);
    } else if (hit_ordering_sorts(self->ordering)) {
        hit_ordering_begin_check(self->ordering, self->active);
        change_state(self, LIST_CHECKING_ORDER);
    } else {
        use_round_or_stall(self);
    }
}

static bool check_next_record(void *context)
{
    return hit_ordering_step(((hit_list *)context)->ordering);
}

static bool add_next_record(void *context)
{
    hit_list *self = context;
    return self->phase == PHASE_SPARSE_TAIL ? sparse_tail_step(self->tail)
                                            : hit_ordering_step(self->ordering);
}

/* Returns the only source with hits, if the list can now go on as its sparse tail; or NULL. */
static source_search *source_for_tail(const hit_list *self)
{
    for (guint i = 0; self->sources_with_hits == 1 && i < self->active->len; i++) {
        source_search *each = source_search_at(self->active, i);
        if (each->taken >= BEFORE_TAIL && hit_ordering_allows_tail(self->ordering, each))
            return each;
    }
    return NULL;
}

static bool catch_up(hit_list *self);

static void finish_adding(hit_list *self)
{
    if (self->phase == PHASE_FIRST_ROUND) {
        self->first_total = hit_list_total(self);
        self->phase = PHASE_LATER_ROUNDS;
        g_clear_pointer(&self->query, prepared_query_free);
    }
    source_search *lone = self->phase == PHASE_LATER_ROUNDS ? source_for_tail(self) : NULL;
    if (lone) {
        self->tail =
            sparse_tail_new(lone, hit_ordering_take_last(self->ordering, lone->ahead->len));
        self->phase = PHASE_SPARSE_TAIL;
    }
    if (!(self->replica && replica_may_be_behind(self->replica) && catch_up(self)))
        change_state(self, LIST_IDLE);
}

/* ---- Sharing rounds with other nodes: see replica.h ---- */

static bool encode_round(void *context)
{
    hit_list *self = context;
    replica_encode_round(self->replica, self->active, self->phase != PHASE_SPARSE_TAIL);
    return false;
}

static void offer_round(hit_list *self)
{
    if (replica_sync(self->replica))
        change_state(self, LIST_OFFERING);
    else
        add_round(self);
}

/* Returns false, and leaves the state alone, if the journal cannot be reached. */
static bool catch_up(hit_list *self)
{
    if (replica_has_missed_round(self->replica))
        change_state(self, LIST_RESTORING);
    else if (replica_sync(self->replica))
        change_state(self, LIST_CATCHING_UP);
    else
        return false;
    return true;
}

static bool restore_round(void *context)
{
    hit_list *self = context;
    replica_restore_round(self->replica, self->active);
    return false;
}

static size_t size_of_missed_round(const hit_list *self)
{
    return replica_missed_size(self->replica);
}

/* ---- Events from the loop: a task, a source or the journal has something to say ---- */

static void renew_if_due(hit_list *self)
{
    if (!self->is_renewal_due || hit_list_is_working(self) || self->state <= LIST_UNTRANSLATED)
        return;
    self->is_renewal_due = false;
    source_searches_renew(self->active, self->shorter_timeout);
    if (self->replica && self->state != LIST_FETCHING)
        catch_up(self);
}

static void finish_event(hit_list *self)
{
    renew_if_due(self);
    self->untold_size = 0;
    self->changed(self->context);
}

static size_t size_of_round(const hit_list *self)
{
    size_t size = self->phase == PHASE_SPARSE_TAIL ? 0 : hit_ordering_work(self->ordering);
    for (guint i = 0; i < self->active->len; i++)
        size += source_search_work(source_search_at(self->active, i));
    return size;
}

/* The task that runs in a state, for the states that have one. */
static const struct {
    step_fn *step;
    void (*finish)(hit_list *self);       /* chooses the next state */
    size_t (*size)(const hit_list *self); /* NULL for a task that must stay on the loop */
} state_tasks[G_N_ELEMENTS(states)] = {
    [LIST_PREPARING] = {prepare_query, finish_preparing, size_of_query},
    [LIST_TRANSLATING] = {translate_for_next_source, finish_translating, NULL},
    [LIST_CHECKING_ORDER] = {check_next_record, use_round_or_stall, size_of_round},
    [LIST_ENCODING] = {encode_round, offer_round, size_of_round},
    [LIST_RESTORING] = {restore_round, add_round, size_of_missed_round},
    [LIST_ADDING] = {add_next_record, finish_adding, size_of_round},
};

static void on_task_done(void *context)
{
    hit_list *self = context;
    self->task = NULL;
    source_searches_postpone(self->active, loop_now(self->owner.loop) - self->task_began);
    state_tasks[self->state].finish(self);
    finish_event(self);
}

static void start_task_of_state(hit_list *self)
{
    step_fn *step = state_tasks[self->state].step;
    if (!step)
        return;
    size_t size = state_tasks[self->state].size ? state_tasks[self->state].size(self) : 0;
    self->memory_before_task = hit_list_memory(self);
    self->had_faults_before_task = hit_list_has_faults(self);
    self->task_began = loop_now(self->owner.loop);
    self->task = task_start(self->owner.tasks,
                            &(task_spec){self->owner.caller, size, step, on_task_done, self});
}

static void on_source_progress(void *context, source_search *from)
{
    hit_list *self = context;
    g_assert(self->state == LIST_FETCHING);
    limit_round_size(self, from);
    if (!source_search_is_fetching(from) && self->phase != PHASE_SPARSE_TAIL &&
        hit_ordering_needs_rest(self->ordering, from))
        fetch_rest(from);
    if (self->phase == PHASE_FIRST_ROUND)
        first_round_continue(self->active, query_to_narrow(self));
    if (!source_searches_any_fetching(self->active))
        finish_fetching(self, from);
    /* The owner has only to count the memory, which it would do over all sources each time. */
    self->untold_size += self->state == LIST_FETCHING ? source_search_memory(from) : 0;
    if (self->state != LIST_FETCHING || self->untold_size > MOST_UNTOLD)
        finish_event(self);
}

static void on_synced(void *context)
{
    hit_list *self = context;
    if (replica_has_missed_round(self->replica))
        change_state(self, LIST_RESTORING);
    else if (self->state == LIST_OFFERING)
        add_round(self);
    else
        change_state(self, self->previous_state == LIST_STALLED ? LIST_STALLED : LIST_IDLE);
    finish_event(self);
}

/* ---- Commands from the owner ---- */

hit_list *hit_list_new(loop *loop, const config_limits *limits, const search_plan *plan,
                       journal *journal, loop_fn *changed, void *context)
{
    hit_list *self = g_new(hit_list, 1);
    *self = (hit_list){
        .state = LIST_NEW,
        .phase = PHASE_FIRST_ROUND,
        .limits = limits,
        .breakers = plan->breakers,
        .merges_duplicates = plan->database->matches,
        .query = prepared_query_new(plan),
        .owner = {loop, plan->tasks, plan->incoming, NULL, on_source_progress, .context = self},
        .sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_search_free),
        .active = g_ptr_array_new(),
        .ordering = hit_ordering_new(plan, journal != NULL),
        .replica = journal ? replica_new(journal, on_synced, self) : NULL,
        .changed = changed,
        .context = context};

    self->placed = hit_ordering_placed(self->ordering);
    return self;
}

static size_t tail_memory(const hit_list *self)
{
    return self->tail ? sparse_tail_memory(self->tail) : 0;
}

void hit_list_free(hit_list *list)
{
    g_clear_pointer(&list->task, task_cancel);
    g_clear_pointer(&list->query, prepared_query_free);
    g_clear_pointer(&list->replica, replica_free);
    tasks_discard(list->owner.tasks, tail_memory(list), (GDestroyNotify)sparse_tail_free,
                  list->tail);
    tasks_discard(list->owner.tasks, hit_ordering_memory(list->ordering),
                  (GDestroyNotify)hit_ordering_free, list->ordering);
    g_ptr_array_unref(list->active);
    g_ptr_array_unref(list->sources);
    g_free(list->owner.caller);
    g_free(list);
}

void hit_list_renew(hit_list *list, const char *caller, milliseconds shorter_timeout)
{
    if (!list->owner.caller)
        list->owner.caller = g_strdup(caller);
    list->is_renewal_due = true;
    list->shorter_timeout = shorter_timeout;
    if (list->state == LIST_NEW)
        change_state(list, LIST_PREPARING);
    else
        renew_if_due(list);
}

void hit_list_grow(hit_list *list, const char *caller, size_t first, size_t last)
{
    if (list->state == LIST_FETCHING)
        return;
    g_free(list->owner.caller);
    list->owner.caller = g_strdup(caller);
    if (list->state <= LIST_UNTRANSLATED) {
        change_state(list, list->state == LIST_NEW ? LIST_PREPARING : LIST_TRANSLATING);
        return;
    }
    change_state(list, LIST_FETCHING);
    list->round_jumps_ahead = first > list->placed->len + 1;
    if (list->phase == PHASE_SPARSE_TAIL)
        sparse_tail_fetch(list->tail, first_missing_in_tail(list, first, last),
                          last - list->placed->len);
    else
        fetch_round(list);
    if (!source_searches_any_fetching(list->active))
        change_state(list, LIST_IDLE);
}

void hit_list_pause(hit_list *list)
{
    if (list->state != LIST_FETCHING)
        return;
    for (guint i = 0; i < list->active->len; i++)
        source_search_cancel(source_search_at(list->active, i));
    change_state(list, LIST_IDLE);
}

void hit_list_shrink(hit_list *list)
{
    hit_list_pause(list);
    for (guint i = 0; i < list->active->len; i++)
        source_search_set_received(source_search_at(list->active, i), NULL);
    if (list->phase == PHASE_SPARSE_TAIL)
        sparse_tail_keep_only(list->tail, 1, 0);
}

void hit_list_trim(hit_list *list, size_t first, size_t last)
{
    size_t head = list->placed->len;
    if (list->phase == PHASE_SPARSE_TAIL &&
        sparse_tail_is_large(list->tail, list->limits->result_memory / 8))
        sparse_tail_keep_only(list->tail, MAX(first, head + 1) - head, MAX(last, head) - head);
}

/* ---- Questions from the owner ---- */

bool hit_list_is_working(const hit_list *list)
{
    return states[list->state].is_working;
}

bool hit_list_is_stalled(const hit_list *list)
{
    return list->state == LIST_STALLED;
}

bool hit_list_is_merged(const hit_list *list)
{
    return list->sources_with_hits > 1;
}

bool hit_list_is_counted_by_source(const hit_list *list)
{
    for (guint i = 0; list->sources_with_hits == 1 && i < list->active->len; i++) {
        const source_search *each = source_search_at(list->active, i);
        if (each->fetch.first_hits > 0)
            return each->cursor->counts_every_facet;
    }
    return false;
}

const char *hit_list_caller(const hit_list *list)
{
    return list->owner.caller ? list->owner.caller : "";
}

/* Counts the hits outside the tail, whether or not they have a position yet. */
static size_t count_hits(const hit_list *self)
{
    return self->placed->len + hit_ordering_waiting(self->ordering);
}

size_t hit_list_total(const hit_list *list)
{
    if (list->phase == PHASE_SPARSE_TAIL)
        return list->placed->len + sparse_tail_length(list->tail);
    return count_hits(list) + source_searches_count_unseen(list->active);
}

size_t hit_list_first_total(const hit_list *list)
{
    return list->first_total;
}

bool hit_list_is_exact(const hit_list *list)
{
    bool may_find_duplicates = hit_list_is_merged(list) && list->merges_duplicates;
    bool may_omit =
        source_searches_may_omit(list->active) || hit_ordering_omits_records(list->ordering);
    return source_searches_count_unseen(list->active) == 0 || (!may_find_duplicates && !may_omit);
}

bool hit_list_has(const hit_list *list, size_t first, size_t last)
{
    /* If no source can take the query, there will never be a first round. */
    if (list->phase == PHASE_FIRST_ROUND)
        return list->state > LIST_UNTRANSLATED && list->active->len == 0;
    if (list->phase == PHASE_SPARSE_TAIL)
        return first_missing_in_tail(list, first, last) == 0;
    size_t total = hit_list_total(list);
    /* A count is not given while every record so far has been unreadable. */
    bool has_count = total == 0 || count_hits(list) > 0;
    return has_count && (last < first || first > total || MIN(last, total) <= list->placed->len);
}

bool hit_list_has_hits(const hit_list *list)
{
    return list->placed->len > 0;
}

void hit_list_get(const hit_list *list, size_t first, size_t last, GPtrArray *hits)
{
    size_t head = list->placed->len;
    last = MIN(last, hit_list_total(list));
    for (size_t position = first; position <= last; position++)
        g_ptr_array_add(hits, position <= head ? list->placed->pdata[position - 1]
                                               : sparse_tail_hit(list->tail, position - head));
}

bool hit_list_has_faults(const hit_list *list)
{
    return list->task ? list->had_faults_before_task : source_searches_have_faults(list->sources);
}

size_t hit_list_memory(const hit_list *list)
{
    if (list->task)
        return list->memory_before_task;
    return hit_ordering_memory(list->ordering) + tail_memory(list) +
           source_searches_memory(list->sources) +
           (list->query ? prepared_query_memory(list->query) : 0) +
           (list->replica ? replica_memory(list->replica) : 0);
}

/* Whether a position needs all the hits before it in memory, because no sparse tail is to come. */
static bool must_hold_all(const hit_list *self)
{
    return hit_list_is_merged(self) ||
           (self->phase != PHASE_SPARSE_TAIL && count_hits(self) > BEFORE_TAIL);
}

bool hit_list_will_outgrow(const hit_list *list, size_t last)
{
    if (!must_hold_all(list))
        return false;
    size_t most = list->limits->result_memory;
    size_t growth = hit_ordering_predict_growth(
        list->ordering, last, source_searches_count_unseen(list->active), most / 8);
    return hit_ordering_memory(list->ordering) + growth > most;
}

char *hit_list_fingerprint(const hit_list *list)
{
    return source_searches_fingerprint(list->sources, first_round_share(list->sources_with_hits));
}

void hit_list_report(const hit_list *list, result_page *page)
{
    source_searches_report(list->sources, page->reports);
}

search_progress hit_list_progress(const hit_list *list, size_t most)
{
    return list->task ? search_progress_new() : list_progress_of(list->sources, list->placed, most);
}
