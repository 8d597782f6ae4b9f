#include "gateway/search/hit_list.h"

#include "gateway/search/assembly.h"
#include "gateway/search/step.h"

/* The first round is shared among the sources that have hits, within limits. A share then doubles,
 * to the largest. */
enum { FIRST_ROUND = 100, LEAST_FIRST_SHARE = 10, MOST_FIRST_SHARE = 20 };
enum { LARGEST_ROUND = 500, BEFORE_TAIL = 300 };

struct hit_list {
    GPtrArray *branches;
    GPtrArray *live; /* those that have not been given up */
    assembly *assembly;
    const GPtrArray *placed;
    tail *tail;
    journal *journal;
    enum { AGREED, ASKING, OFFERING } accord;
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
        assembly_check(self->assembly, each);
        const diag *problem = each->report.problem;
        has_failure |= problem != NULL;
        /* A sound source is not given up because a leap is too long for one request. */
        is_doomed |= problem && (problem->code == DIAG_SORT_VALUE_MISSING ||
                                 (self->is_leaping && each->was_answering));
    }
    return !is_doomed && (!has_failure || count_finders(self) > 0);
}

static void add_round(hit_list *self)
{
    guint before = self->live->len;
    for (guint i = before; i-- > 0;)
        if (branch_at(self->live, i)->report.problem)
            g_ptr_array_remove_index(self->live, i);
    if (self->live->len < before)
        branches_excuse(self->live);
    self->finders = self->has_begun ? self->finders : count_finders(self);
    assembly_add_round(self->assembly, self->live, self->finders > 1);
    self->first_total = self->has_begun ? self->first_total : hit_list_total(self);
    self->has_begun = true;
    if (self->finders == 1)
        begin_tail(self);
}

static void on_journal(void *context, const GPtrArray *missed);

static void catch_up(hit_list *self)
{
    self->accord = journal_offer(self->journal, NULL, on_journal, self) ? ASKING : AGREED;
}

static void on_journal(void *context, const GPtrArray *missed)
{
    hit_list *self = context;
    if (self->accord == OFFERING && missed->len == 0 && !self->tail)
        add_round(self);
    else if (self->accord == OFFERING && missed->len > 0 && self->tail)
        tail_empty(self->tail);
    self->accord = AGREED;
    for (guint i = 0; i < missed->len; i++) {
        step_restore(missed->pdata[i], self->live, self->tail);
        if (!self->tail)
            add_round(self);
    }
    if (missed->len > 0)
        catch_up(self);
    self->changed(self->context);
}

static void take_step(hit_list *self)
{
    if (self->tail)
        tail_take(self->tail);
    g_autoptr(GBytes) step = self->journal ? step_write(self->live, self->tail) : NULL;
    if (step && journal_offer(self->journal, step, on_journal, self))
        self->accord = OFFERING;
    else if (!self->tail)
        add_round(self);
}

static void fetch_rest(branch *each)
{
    branch_fetch_more(each, MIN(branch_remaining(each) - each->arrived->len, LARGEST_ROUND));
}

static void on_branch(void *context, branch *answered)
{
    hit_list *self = context;
    if (!self->tail && assembly_needs_rest(self->assembly, answered))
        fetch_rest(answered);
    fill_first_round(self);
    if (!is_fetching(self)) {
        self->stalled = self->tail ? !answered->arrived : !is_round_of_use(self);
        if (!self->stalled)
            take_step(self);
    }
    self->changed(self->context);
}

bool hit_list_is_in_doubt(const hit_list *list)
{
    return list->accord != AGREED;
}

hit_list *hit_list_new(loop *loop, const search_plan *plan, journal *journal, loop_fn *changed,
                       void *context)
{
    hit_list *self = g_new(hit_list, 1);
    *self = (hit_list){.branches = g_ptr_array_new_with_free_func((GDestroyNotify)branch_free),
                       .live = g_ptr_array_new(),
                       .assembly = assembly_new(plan, journal),
                       .journal = journal,
                       .matches = plan->database->matches,
                       .changed = changed,
                       .context = context};
    self->placed = assembly_placed(self->assembly);
    for (guint i = 0; i < plan->breakers->len; i++) {
        branch *each = branch_new(loop, plan->breakers->pdata[i], &plan->question, on_branch, self);
        each->rank = i;
        g_ptr_array_add(self->branches, each);
        if (each->cursor)
            g_ptr_array_add(self->live, each);
    }
    return self;
}

void hit_list_free(hit_list *list)
{
    g_clear_pointer(&list->tail, tail_free);
    assembly_free(list->assembly);
    g_ptr_array_unref(list->live);
    g_ptr_array_unref(list->branches);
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
        return list->live->len == 0;
    if (list->tail)
        return first_missing_in_tail(list, first, last) == 0;
    size_t total = hit_list_total(list);
    /* A count is not given while every record so far has been unreadable. */
    bool has_count = total == 0 || list->placed->len + assembly_waiting(list->assembly) > 0;
    return has_count && (last < first || first > total || MIN(last, total) <= list->placed->len);
}

void hit_list_grow(hit_list *list, size_t first, size_t last)
{
    if (is_fetching(list))
        return;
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

void hit_list_renew(hit_list *list, milliseconds shorter)
{
    branches_renew(list->live, shorter);
    if (list->journal && list->accord == AGREED && !is_fetching(list))
        catch_up(list);
}

void hit_list_pause(hit_list *list)
{
    for (guint i = 0; i < list->live->len; i++)
        branch_cancel(branch_at(list->live, i));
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
    for (guint i = 0; i < list->branches->len; i++)
        if (branch_at(list->branches, i)->report.state > SOURCE_UNSUPPORTED)
            return true;
    return false;
}

bool hit_list_is_merged(const hit_list *list)
{
    return list->finders > 1;
}

bool hit_list_must_hold_all(const hit_list *list)
{
    return hit_list_is_merged(list) ||
           (!list->tail && list->placed->len + assembly_waiting(list->assembly) > BEFORE_TAIL);
}

size_t hit_list_memory(const hit_list *list)
{
    size_t memory = assembly_memory(list->assembly) + (list->tail ? tail_memory(list->tail) : 0);
    for (guint i = 0; i < list->branches->len; i++) {
        const branch *each = branch_at(list->branches, i);
        memory += 2 * sizeof *each + (each->cursor ? each->cursor->memory : 0);
    }
    return memory;
}

void hit_list_report(const hit_list *list, page *page)
{
    for (guint i = 0; i < list->branches->len; i++)
        g_ptr_array_add(page->reports, &branch_at(list->branches, i)->report);
}

glimpse hit_list_glimpse(const hit_list *list, size_t most)
{
    glimpse seen = {g_ptr_array_new(), g_ptr_array_new(),
                    g_ptr_array_new_with_free_func((GDestroyNotify)hit_free)};
    for (guint i = 0; i < list->branches->len; i++) {
        branch *each = branch_at(list->branches, i);
        g_ptr_array_add(seen.reports, &each->report);
        if (each->fetching)
            g_ptr_array_add(seen.awaited, &each->report);
    }
    for (guint i = 0; i < list->placed->len && i < most; i++) {
        const hit *placed = list->placed->pdata[i];
        g_autoptr(record) found = hit_record(placed);
        g_ptr_array_add(seen.hits, hit_new(found, placed->holders->source));
    }
    /* One from each source in turn. */
    for (guint turn = 0; turn < most && list->placed->len == 0; turn++) {
        for (guint i = 0; i < list->branches->len && seen.hits->len < most; i++) {
            const branch *each = branch_at(list->branches, i);
            if (each->arrived && turn < each->arrived->len && each->arrived->pdata[turn])
                g_ptr_array_add(seen.hits,
                                hit_new(each->arrived->pdata[turn], each->report.source));
        }
    }
    return seen;
}

void hit_list_copy(const hit_list *list, size_t first, size_t last, GPtrArray *hits)
{
    size_t head = list->placed->len;
    last = MIN(last, hit_list_total(list));
    for (size_t position = first; position <= last; position++)
        g_ptr_array_add(hits, position <= head ? list->placed->pdata[position - 1]
                                               : tail_hit(list->tail, position - head));
}

void hit_list_trim(hit_list *list)
{
    if (list->tail)
        tail_trim(list->tail);
}
