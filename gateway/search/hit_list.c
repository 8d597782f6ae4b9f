#include "gateway/search/hit_list.h"

#include "gateway/search/assembly.h"
#include "gateway/search/step.h"
#include "gateway/search/tail.h"

/* The first round is shared among the sources that have hits, within limits. A share then doubles,
 * to the largest. */
enum { FIRST_ROUND = 100, LEAST_FIRST_SHARE = 10, MOST_FIRST_SHARE = 20 };
enum { LARGEST_ROUND = 500, BEFORE_TAIL = 300, LARGEST_IN_GLIMPSE = 32 * 1024 };

/* Translations are counted whenever they have grown by this many bytes. */
enum { TRANSLATED_AT_ONCE = 256 * 1024 };

typedef void list_fn(hit_list *list);

struct hit_list {
    const config_limits *limits;
    const GPtrArray *breakers;
    question question; /* its query is let go of once the branches have been made */
    branch_owner owner;
    size_t translated; /* by the present task, in bytes */
    GPtrArray *branches;
    GPtrArray *live; /* those that have not been given up */
    assembly *assembly;
    const GPtrArray *placed;
    tail *tail;
    journal *journal;
    GBytes *own_step; /* while it is written and offered */
    GQueue missed;    /* other nodes' steps, which are still to be taken */

    enum { LIST_READY, LIST_IN_TASK, LIST_AT_JOURNAL } state;
    task *task;
    list_fn *after_task;
    milliseconds task_began;
    size_t memory_before_task; /* these two stand for what only the task may look at */
    bool had_faults_before_task;
    bool is_to_be_renewed;
    milliseconds shorter_timeout;
    bool has_begun; /* its first round is over */
    bool stalled;
    bool is_leaping; /* over positions that no one has asked for */
    bool matches;
    guint finders; /* the sources that had hits in that round */
    size_t first_total;
    loop_fn *changed;
    void *context;
};

static branch *branch_at(const GPtrArray *branches, guint i)
{
    return branches->pdata[i];
}

static bool is_fetching(const hit_list *self)
{
    for (guint i = 0; i < self->live->len; i++)
        if (branch_at(self->live, i)->fetching)
            return true;
    return false;
}

static void begin_tail(hit_list *self)
{
    for (guint i = 0; i < self->live->len; i++) {
        branch *each = branch_at(self->live, i);
        if (each->taken >= BEFORE_TAIL && assembly_allows_tail(self->assembly, each))
            self->tail = tail_new(each);
    }
}

static guint count_finders(const hit_list *self)
{
    guint finders = 0;
    for (guint i = 0; i < self->live->len; i++)
        finders +=
            !branch_at(self->live, i)->report.problem && branch_at(self->live, i)->first_hits > 0;
    return finders;
}

static size_t first_share(size_t sources)
{
    return CLAMP(FIRST_ROUND / MAX(sources, 1), LEAST_FIRST_SHARE, MOST_FIRST_SHARE);
}

/* When all have answered, some get the shares of those that have found nothing. */
static void fill_first_round(hit_list *self)
{
    if (self->has_begun || is_fetching(self))
        return;
    size_t share = first_share(count_finders(self));
    for (guint i = 0; i < self->live->len; i++) {
        branch *each = branch_at(self->live, i);
        if (each->arrived && each->arrived->len < MIN(share, branch_remaining(each)))
            branch_fetch_more(each, share - each->arrived->len);
    }
}

static bool is_round_of_use(hit_list *self)
{
    bool has_failure = false;
    bool is_doomed = false;
    for (guint i = 0; i < self->live->len; i++) {
        branch *each = branch_at(self->live, i);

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
    size_t size = self->tail ? 0 : assembly_work(self->assembly);
    for (guint i = 0; i < self->live->len; i++)
        size += branch_work(branch_at(self->live, i));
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
    branches_postpone(self->live, loop_now(self->owner.loop) - self->task_began);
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
    return assembly_step(((hit_list *)context)->assembly);
}

static bool extend_tail(void *context)
{
    return tail_take_step(((hit_list *)context)->tail);
}

static void give_up_failed(hit_list *self)
{
    guint before = self->live->len;
    for (guint i = before; i-- > 0;)
        if (branch_at(self->live, i)->report.problem)
            g_ptr_array_remove_index(self->live, i);
    if (self->live->len < before)
        branches_excuse(self->live);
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
        assembly_begin_round(self->assembly, self->live, self->finders > 1);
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

static void finish_fetching(hit_list *self, const branch *last)
{
    if (self->tail || !assembly_sorts(self->assembly)) {
        self->stalled = self->tail && !last->arrived;
        decide_on_step(self);
        return;
    }
    assembly_begin_check(self->assembly, self->live);
    start_task(self, count_work(self), assemble, decide_on_step);
}

static void fetch_rest(branch *each)
{
    branch_fetch_more(each, MIN(branch_remaining(each) - each->arrived->len, LARGEST_ROUND));
}

/* One source with huge records must not cost the others their place in the list. */
static void check_size(const hit_list *self, branch *each)
{
    size_t most = self->limits->result_memory / 2;
    if (each->size <= most || self->live->len == 1 || (self->has_begun && self->finders < 2))
        return;
    branch_cancel(each);
    branch_fail(each, diag_new(DIAG_RECORD_TOO_LARGE, NULL,
                               "the records of one round take more than %zu bytes (half of "
                               "limits: result-memory)",
                               most));
}

static void on_branch(void *context, branch *answered)
{
    hit_list *self = context;
    check_size(self, answered);
    if (!answered->fetching && !self->tail && assembly_needs_rest(self->assembly, answered))
        fetch_rest(answered);
    fill_first_round(self);
    if (!is_fetching(self))
        finish_fetching(self, answered);
    tell_of_change(self);
}

/* Translating a long query takes time, so each source has a step of its own. */
static bool add_branch(void *context)
{
    hit_list *self = context;
    guint rank = self->branches->len;
    if (rank == self->breakers->len)
        return false;
    branch *added = branch_new(&self->owner, self->breakers->pdata[rank], &self->question);
    added->rank = rank;
    g_ptr_array_add(self->branches, added);
    if (added->cursor)
        g_ptr_array_add(self->live, added);
    self->translated += branch_memory(added);
    return self->translated < TRANSLATED_AT_ONCE;
}

static void drop_query(hit_list *self)
{
    if (self->question.query)
        cql_query_unref((cql_query *)g_steal_pointer(&self->question.query));
}

static void finish_translating(hit_list *self)
{
    if (self->branches->len == self->breakers->len)
        drop_query(self);
}

static void translate_more(hit_list *self)
{
    self->translated = 0;
    start_task(self, 0, add_branch, finish_translating);
}

static void renew(hit_list *self)
{
    if (self->question.query)
        return;
    self->is_to_be_renewed = false;
    branches_renew(self->live, self->shorter_timeout);
    if (self->journal && !is_fetching(self))
        ask_journal(self);
}

void hit_list_renew(hit_list *list, const char *caller, milliseconds shorter)
{
    list->owner.caller = list->owner.caller ? list->owner.caller : g_strdup(caller);
    list->is_to_be_renewed = true;
    list->shorter_timeout = shorter;
    if (list->state == LIST_READY && list->branches->len == 0 && list->question.query)
        translate_more(list);
    else if (list->state == LIST_READY)
        renew(list);
}

bool hit_list_is_working(const hit_list *list)
{
    return list->state != LIST_READY;
}

const char *hit_list_caller(const hit_list *list)
{
    return list->owner.caller ? list->owner.caller : "";
}

hit_list *hit_list_new(loop *loop, const config_limits *limits, const search_plan *plan,
                       journal *journal, loop_fn *changed, void *context)
{
    hit_list *self = g_new(hit_list, 1);
    *self = (hit_list){.limits = limits,
                       .breakers = plan->breakers,
                       .question = plan->question,
                       .owner = {loop, plan->tasks, NULL, on_branch, self},
                       .branches = g_ptr_array_new_with_free_func((GDestroyNotify)branch_free),
                       .live = g_ptr_array_new(),
                       .assembly = assembly_new(plan, journal),
                       .journal = journal,
                       .matches = plan->database->matches,
                       .changed = changed,
                       .context = context};
    self->question.query = cql_query_ref(plan->question.query);
    self->placed = assembly_placed(self->assembly);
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
    tasks_discard(list->owner.tasks, assembly_memory(list->assembly), (GDestroyNotify)assembly_free,
                  list->assembly);
    g_ptr_array_unref(list->live);
    g_ptr_array_unref(list->branches);
    g_free(list->owner.caller);
    g_free(list);
}

static size_t count_unseen(const hit_list *self)
{
    size_t count = 0;
    for (guint i = 0; i < self->live->len; i++)
        count += branch_remaining(branch_at(self->live, i));
    return count;
}

size_t hit_list_total(const hit_list *list)
{
    if (list->tail)
        return list->placed->len + tail_length(list->tail);
    return list->placed->len + assembly_waiting(list->assembly) + count_unseen(list);
}

size_t hit_list_first_total(const hit_list *list)
{
    return list->first_total;
}

bool hit_list_is_exact(const hit_list *list)
{
    return count_unseen(list) == 0 ||
           ((list->finders < 2 || !list->matches) && !assembly_leaves_out(list->assembly));
}

static size_t first_missing_in_tail(const hit_list *self, size_t first, size_t last)
{
    size_t head = self->placed->len;
    return last <= head ? 0 : tail_missing(self->tail, MAX(first, head + 1) - head, last - head);
}

bool hit_list_has(const hit_list *list, size_t first, size_t last)
{
    if (!list->has_begun)
        return !list->question.query && list->live->len == 0;
    if (list->tail)
        return first_missing_in_tail(list, first, last) == 0;
    size_t total = hit_list_total(list);
    /* A count is not given while every record so far has been unreadable. */
    bool has_count = total == 0 || list->placed->len + assembly_waiting(list->assembly) > 0;
    return has_count && (last < first || first > total || MIN(last, total) <= list->placed->len);
}

void hit_list_grow(hit_list *list, const char *caller, size_t first, size_t last)
{
    if (is_fetching(list))
        return;
    g_free(list->owner.caller);
    list->owner.caller = g_strdup(caller);
    if (list->question.query) {
        translate_more(list);
        return;
    }
    list->stalled = false;
    list->is_leaping = first > list->placed->len + 1;
    if (list->tail) {
        tail_fetch(list->tail, first_missing_in_tail(list, first, last), last - list->placed->len);
        return;
    }
    size_t share = first_share(list->has_begun ? list->finders : list->branches->len);
    for (guint i = 0; i < list->live->len; i++) {
        branch *each = branch_at(list->live, i);
        bool is_needed = !list->has_begun || each->report.problem ||
                         assembly_needs(list->assembly, list->live, each);
        if (assembly_needs_rest(list->assembly, each))
            fetch_rest(each);
        else if (is_needed && !each->arrived)
            branch_fetch(each, each->taken + 1, MIN(each->taken + share, LARGEST_ROUND));
    }
    fill_first_round(list);
}

void hit_list_pause(hit_list *list)
{
    for (guint i = 0; i < list->live->len; i++)
        branch_cancel(branch_at(list->live, i));
}

void hit_list_shrink(hit_list *list)
{
    hit_list_pause(list);
    for (guint i = 0; i < list->live->len; i++)
        branch_set_arrived(branch_at(list->live, i), NULL);
    if (list->tail)
        tail_empty(list->tail, 1, 0);
}

bool hit_list_has_hits(const hit_list *list)
{
    return list->placed->len > 0;
}

bool hit_list_is_stalled(const hit_list *list)
{
    return list->stalled;
}

bool hit_list_has_faults(const hit_list *list)
{
    if (list->state == LIST_IN_TASK)
        return list->had_faults_before_task;
    for (guint i = 0; i < list->branches->len; i++)
        if (branch_at(list->branches, i)->report.state > SOURCE_UNSUPPORTED)
            return true;
    return false;
}

bool hit_list_is_merged(const hit_list *list)
{
    return list->finders > 1;
}

size_t hit_list_memory(const hit_list *list)
{
    if (list->state == LIST_IN_TASK)
        return list->memory_before_task;
    size_t memory = assembly_memory(list->assembly) + (list->tail ? tail_memory(list->tail) : 0);
    for (guint i = 0; i < list->branches->len; i++)
        memory += branch_memory(branch_at(list->branches, i));
    return memory + (list->question.query ? arena_size(list->question.query->arena) : 0) +
           (list->own_step ? g_bytes_get_size(list->own_step) : 0);
}

/* Unless a lone source can be read at any depth, a position needs all the records before it. */
static bool must_hold_all(const hit_list *self)
{
    return hit_list_is_merged(self) ||
           (!self->tail && self->placed->len + assembly_waiting(self->assembly) > BEFORE_TAIL);
}

bool hit_list_will_outgrow(const hit_list *list, size_t last)
{
    size_t most = list->limits->result_memory;

    return must_hold_all(list) &&
           assembly_memory(list->assembly) +
                   assembly_foresee(list->assembly, last, count_unseen(list), most / 8) >
               most;
}

char *hit_list_fingerprint(const hit_list *list)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < list->branches->len; i++) {
        const branch *each = branch_at(list->branches, i);
        size_t facts[] = {each->first_hits, each->report.changed,
                          each->report.problem ? each->taken + 1 : 0};
        g_checksum_update(sum, (const guchar *)facts, sizeof facts);
        for (size_t position = 1; position <= first_share(list->finders); position++)
            if (key_table_at(each->keys, position))
                g_checksum_update(sum, (const guchar *)key_table_at(each->keys, position),
                                  sizeof(record_key));
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* A glimpse is made on the loop, and often, so it does without large records. */
static void add_to_glimpse(glimpse *seen, const record_original *original, size_t most)
{
    if (seen->records->len < most && original->bytes &&
        g_bytes_get_size(original->bytes) <= LARGEST_IN_GLIMPSE)
        g_ptr_array_add(seen->records, record_read(original, NULL));
}

glimpse hit_list_glimpse(const hit_list *list, size_t most)
{
    glimpse seen = glimpse_new();
    if (list->state == LIST_IN_TASK)
        return seen;
    for (guint i = 0; i < list->branches->len; i++) {
        branch *each = branch_at(list->branches, i);
        g_ptr_array_add(seen.reports, &each->report);
        if (each->fetching)
            g_ptr_array_add(seen.awaited, &each->report);
    }
    for (guint i = 0; i < list->placed->len && i < most; i++)
        add_to_glimpse(&seen, &((const hit *)list->placed->pdata[i])->original, most);

    /* One from each source in turn. */
    for (guint turn = 0; turn < most && list->placed->len == 0; turn++) {
        for (guint i = 0; i < list->branches->len; i++) {
            const GPtrArray *arrived = branch_at(list->branches, i)->arrived;
            if (arrived && turn < arrived->len)
                add_to_glimpse(&seen, &arrival_at(arrived, turn)->original, most);
        }
    }
    return seen;
}

void hit_list_report(const hit_list *list, page *page)
{
    for (guint i = 0; i < list->branches->len; i++)
        g_ptr_array_add(page->reports, &branch_at(list->branches, i)->report);
}

void hit_list_copy(const hit_list *list, size_t first, size_t last, GPtrArray *hits)
{
    size_t head = list->placed->len;
    last = MIN(last, hit_list_total(list));
    for (size_t position = first; position <= last; position++)
        g_ptr_array_add(hits, position <= head ? list->placed->pdata[position - 1]
                                               : tail_hit(list->tail, position - head));
}

void hit_list_trim(hit_list *list, size_t first, size_t last)
{
    size_t head = list->placed->len;
    if (list->tail)
        tail_trim(list->tail, MAX(first, head + 1) - head, MAX(last, head) - head,
                  list->limits->result_memory / 8);
}
