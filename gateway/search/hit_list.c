#include "gateway/search/hit_list.h"

#include "gateway/search/tail.h"

/* Rounds double from the first size to the largest. A lone source has a few, and then its tail. */
enum { FIRST_ROUND = 20, LARGEST_ROUND = 500, ROUNDS_BEFORE_TAIL = 4 };

struct hit_list {
    GPtrArray *branches;
    GPtrArray *live; /* those that have not been given up */
    GPtrArray *hits;
    tail *tail;
    unsigned rounds;
    size_t round_size;
    bool stalled;
    size_t first_total;
    size_t memory;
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

/* The branches that are answering, and have found something. */
static guint count_finders(const hit_list *self)
{
    guint count = 0;
    for (guint i = 0; i < self->live->len; i++) {
        const source_report *report = &branch_at(self->live, i)->report;
        count += report->state == SOURCE_OK && report->hits > 0;
    }
    return count;
}

static void append_arrivals(hit_list *self)
{
    for (size_t place = 0; place < self->round_size; place++) {
        for (guint i = 0; i < self->live->len; i++) {
            const branch *from = branch_at(self->live, i);
            if (!from->arrived || place >= from->arrived->len || !from->arrived->pdata[place])
                continue;
            hit *entry = hit_new(from->arrived->pdata[place], from->report.source);
            g_ptr_array_add(self->hits, entry);
            self->memory += hit_memory(entry);
        }
    }
}

static bool has_failed(const hit_list *self)
{
    for (guint i = 0; i < self->live->len; i++)
        if (branch_at(self->live, i)->report.state != SOURCE_OK)
            return true;
    return false;
}

static branch *lone_finder(const hit_list *self)
{
    branch *found = NULL;
    for (guint i = 0; i < self->branches->len; i++) {
        if (branch_at(self->branches, i)->report.hits == 0)
            continue;
        if (found)
            return NULL;
        found = branch_at(self->branches, i);
    }
    return found;
}

static void finish_round(hit_list *self)
{
    self->stalled = has_failed(self) && count_finders(self) == 0;
    if (self->stalled)
        return;

    append_arrivals(self);
    for (guint i = self->live->len; i-- > 0;) {
        branch *each = branch_at(self->live, i);
        each->taken += each->arrived ? each->arrived->len : 0;
        g_clear_pointer(&each->arrived, g_ptr_array_unref);
        if (each->report.state != SOURCE_OK)
            g_ptr_array_remove_index(self->live, i);
    }
    self->round_size = MIN(2 * self->round_size, LARGEST_ROUND);
    if (++self->rounds == 1)
        self->first_total = hit_list_total(self);
    if (self->rounds == ROUNDS_BEFORE_TAIL && lone_finder(self))
        self->tail = tail_new(lone_finder(self));
}

static void on_branch(void *context, branch *answered)
{
    hit_list *self = context;
    if (self->tail) {
        self->stalled = !answered->arrived;
        if (!self->stalled)
            tail_take(self->tail);
    } else if (!is_fetching(self)) {
        finish_round(self);
    }
    self->changed(self->context);
}

hit_list *hit_list_new(loop *loop, GPtrArray *sources, const cql_query *query, loop_fn *changed,
                       void *context)
{
    hit_list *self = g_new(hit_list, 1);
    *self = (hit_list){.branches = g_ptr_array_new_with_free_func((GDestroyNotify)branch_free),
                       .live = g_ptr_array_new(),
                       .hits = g_ptr_array_new_with_free_func((GDestroyNotify)hit_free),
                       .round_size = FIRST_ROUND,
                       .changed = changed,
                       .context = context};
    for (guint i = 0; i < sources->len; i++) {
        branch *each = branch_new(loop, sources->pdata[i], query, on_branch, self);
        g_ptr_array_add(self->branches, each);
        if (each->cursor)
            g_ptr_array_add(self->live, each);
    }
    return self;
}

void hit_list_free(hit_list *list)
{
    g_clear_pointer(&list->tail, tail_free);
    g_ptr_array_unref(list->hits);
    g_ptr_array_unref(list->live);
    g_ptr_array_unref(list->branches);
    g_free(list);
}

size_t hit_list_total(const hit_list *list)
{
    if (list->tail)
        return list->hits->len + tail_length(list->tail);
    size_t total = list->hits->len;
    for (guint i = 0; i < list->live->len; i++) {
        const branch *each = branch_at(list->live, i);
        /* What has arrived for this round counts even if its source now says that it has less. */
        size_t arrived = each->arrived ? each->arrived->len : 0;
        total += MAX(each->report.reachable, each->taken + arrived) - each->taken;
    }
    return total;
}

size_t hit_list_first_total(const hit_list *list)
{
    return list->first_total;
}

static size_t first_missing_in_tail(const hit_list *self, size_t first, size_t last)
{
    size_t head = self->hits->len;
    return last <= head ? 0 : tail_missing(self->tail, MAX(first, head + 1) - head, last - head);
}

bool hit_list_has(const hit_list *list, size_t first, size_t last)
{
    if (list->rounds == 0)
        return list->live->len == 0;
    if (list->tail)
        return first_missing_in_tail(list, first, last) == 0;
    size_t total = hit_list_total(list);
    /* A count is not given while every record so far has been unreadable. */
    return (first > total || MIN(last, total) <= list->hits->len) &&
           (list->hits->len > 0 || total == 0);
}

void hit_list_grow(hit_list *list, size_t first, size_t last)
{
    if (is_fetching(list))
        return;
    list->stalled = false;
    if (list->tail) {
        tail_fetch(list->tail, first_missing_in_tail(list, first, last), last - list->hits->len);
        return;
    }
    for (guint i = 0; i < list->live->len; i++) {
        branch *each = branch_at(list->live, i);
        if (!each->arrived && (branch_has_more(each) || each->report.state != SOURCE_OK))
            branch_fetch(each, each->taken + 1, list->round_size);
    }
}

void hit_list_renew(hit_list *list)
{
    for (guint i = 0; i < list->live->len; i++)
        branch_renew(branch_at(list->live, i));
}

void hit_list_pause(hit_list *list)
{
    for (guint i = 0; i < list->live->len; i++)
        branch_cancel(branch_at(list->live, i));
}

bool hit_list_is_stalled(const hit_list *list)
{
    return list->stalled;
}

bool hit_list_has_faults(const hit_list *list)
{
    for (guint i = 0; i < list->branches->len; i++) {
        source_state state = branch_at(list->branches, i)->report.state;
        if (state != SOURCE_OK && state != SOURCE_UNSUPPORTED)
            return true;
    }
    return false;
}

bool hit_list_is_merged(const hit_list *list)
{
    return list->rounds > 0 && !lone_finder(list);
}

size_t hit_list_memory(const hit_list *list)
{
    size_t memory = list->memory + (list->tail ? tail_memory(list->tail) : 0);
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

void hit_list_fill(const hit_list *list, page *page, size_t last)
{
    size_t head = list->hits->len;
    last = MIN(last, hit_list_total(list));
    for (size_t position = page->start; position <= last; position++)
        g_ptr_array_add(page->hits, position <= head ? list->hits->pdata[position - 1]
                                                     : tail_hit(list->tail, position - head));
}

void hit_list_trim(hit_list *list)
{
    if (list->tail)
        tail_trim(list->tail);
}
