#include "gateway/search/tail.h"

enum { LEAST_FETCH = 100, MOST_KEPT = 2000 };

struct tail {
    branch *branch;
    GHashTable *hits; /* by position */
    GArray *gaps;     /* the source's positions that were left out, in order */
    size_t furthest;  /* of the source's positions: nothing up to here can be left out any more */
    size_t fetched;   /* the position where the last fetch began */
    size_t memory;
};

tail *tail_new(branch *branch)
{
    tail *self = g_new(tail, 1);
    *self = (tail){.branch = branch,
                   .hits = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hit_free),
                   .gaps = g_array_new(false, false, sizeof(size_t))};
    return self;
}

void tail_free(tail *tail)
{
    g_hash_table_unref(tail->hits);
    g_array_unref(tail->gaps);
    g_free(tail);
}

size_t tail_length(const tail *tail)
{
    size_t passed = tail->branch->taken + tail->gaps->len;
    return MAX(branch_end(tail->branch), passed) - passed;
}

size_t tail_memory(const tail *tail)
{
    return tail->memory;
}

size_t tail_missing(const tail *tail, size_t first, size_t last)
{
    for (size_t position = first; position <= MIN(last, tail_length(tail)); position++)
        if (!g_hash_table_contains(tail->hits, GSIZE_TO_POINTER(position)))
            return position;
    return 0;
}

void tail_fetch(tail *tail, size_t first, size_t last)
{
    size_t start = tail->branch->taken + first;
    for (guint i = 0; i < tail->gaps->len; i++)
        start += g_array_index(tail->gaps, size_t, i) <= start;
    tail->fetched = first;
    branch_fetch(tail->branch, start, MAX(last - first + 1, LEAST_FETCH));
}

static bool is_gap(const tail *self, size_t at)
{
    for (guint i = 0; i < self->gaps->len; i++)
        if (g_array_index(self->gaps, size_t, i) == at)
            return true;
    return false;
}

void tail_take(tail *tail)
{
    g_autoptr(GPtrArray) arrived = g_steal_pointer(&tail->branch->arrived);
    size_t position = tail->fetched;
    for (guint i = 0; i < arrived->len; i++) {
        size_t at = tail->branch->start + i;
        record *found = arrived->pdata[i];
        if (!found && at > tail->furthest)
            g_array_append_val(tail->gaps, at);
        tail->furthest = MAX(tail->furthest, at);
        if (is_gap(tail, at))
            continue;
        if (!g_hash_table_contains(tail->hits, GSIZE_TO_POINTER(position))) {
            hit *entry = found ? hit_new(found, tail->branch->report.source) : NULL;
            g_hash_table_insert(tail->hits, GSIZE_TO_POINTER(position), entry);
            tail->memory += hit_memory(entry);
        }
        position++;
    }
}

hit *tail_hit(const tail *tail, size_t position)
{
    return g_hash_table_lookup(tail->hits, GSIZE_TO_POINTER(position));
}

GArray *tail_marks(const tail *tail)
{
    GArray *marks = g_array_new(false, false, sizeof(guint64));
    for (guint i = 0; i < tail->gaps->len; i++)
        g_array_append_vals(marks, &(guint64){g_array_index(tail->gaps, size_t, i)}, 1);
    return g_array_append_vals(marks, &(guint64){tail->furthest}, 1);
}

void tail_restore(tail *tail, const GArray *marks)
{
    g_array_set_size(tail->gaps, marks->len - 1);
    for (guint i = 0; i < tail->gaps->len; i++)
        g_array_index(tail->gaps, size_t, i) = g_array_index(marks, guint64, i);
    tail->furthest = g_array_index(marks, guint64, marks->len - 1);
}

void tail_empty(tail *tail)
{
    g_hash_table_remove_all(tail->hits);
    tail->memory = 0;
}

void tail_trim(tail *tail)
{
    if (g_hash_table_size(tail->hits) > MOST_KEPT)
        tail_empty(tail);
}
