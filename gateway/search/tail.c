#include "gateway/search/tail.h"

enum { LEAST_FETCH = 100, MOST_KEPT = 2000 };

/* How far on each side a record that was read before is looked for, in one fetch after another. */
static const size_t margins[] = {0, 100, 1100};

/* Within this file, `at` is a position at the source, as it was first counted. */
struct tail {
    source_search *search;
    GHashTable *hits; /* by `at`; NULL for a record that cannot be had */
    GArray *gaps;     /* each `at` that was left out, in order */
    size_t furthest;  /* nothing up to here can be left out any more */
    size_t memory;

    guint next;         /* the arrival that is to be taken next */
    span sought;        /* what was last read again */
    size_t attempts;    /* that have been made for it */
    GHashTable *wanted; /* while that is taken: each `at` that is missing, by its key */
};

tail *tail_new(source_search *search)
{
    tail *self = g_new(tail, 1);
    *self = (tail){.search = search,
                   .hits = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hit_free),
                   .gaps = g_array_new(false, false, sizeof(size_t))};
    return self;
}

void tail_free(tail *tail)
{
    g_clear_pointer(&tail->wanted, g_hash_table_unref);
    g_hash_table_unref(tail->hits);
    g_array_unref(tail->gaps);
    g_free(tail);
}

size_t tail_length(const tail *tail)
{
    size_t passed = tail->search->taken + tail->gaps->len;
    return MAX(MAX(source_search_end(tail->search), tail->furthest), passed) - passed;
}

size_t tail_memory(const tail *tail)
{
    return tail->memory + tail->gaps->len * sizeof(size_t);
}

/* It finds by bisection how many gaps stand before the position. */
static size_t at_of(const tail *self, size_t position)
{
    size_t without_gaps = self->search->taken + position;
    size_t low = 0;
    for (size_t high = self->gaps->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (g_array_index(self->gaps, size_t, middle) - middle <= without_gaps)
            low = middle + 1;
        else
            high = middle;
    }
    return without_gaps + low;
}

static int compare_positions(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static bool is_gap(const tail *self, size_t at)
{
    return g_array_binary_search(self->gaps, &at, compare_positions, NULL);
}

static bool is_at_hand(const tail *self, size_t at)
{
    return g_hash_table_contains(self->hits, GSIZE_TO_POINTER(at));
}

static const record_key *key_at(const tail *self, size_t at)
{
    return key_table_at(self->search->keys, at);
}

size_t tail_missing(const tail *tail, size_t first, size_t last)
{
    for (size_t position = first; position <= MIN(last, tail_length(tail)); position++)
        if (!is_at_hand(tail, at_of(tail, position)))
            return position;
    return 0;
}

void tail_fetch(tail *tail, size_t first, size_t last)
{
    size_t start = at_of(tail, first);
    if (!key_at(tail, start)) {
        source_search_fetch(tail->search, start, MAX(last - first + 1, LEAST_FETCH));
        return;
    }
    size_t end = start + 1;
    for (size_t most = at_of(tail, last); end <= most && (key_at(tail, end) || is_gap(tail, end));)
        end++;
    if (start < tail->sought.start || start >= tail->sought.start + tail->sought.count)
        tail->attempts = 0;
    tail->sought = (span){start, end - start};
    source_search_fetch_again(tail->search, tail->sought, margins[tail->attempts]);
}

bool tail_is_rereading(const tail *tail)
{
    return tail->search->purpose == ASKED_AGAIN;
}

/* `item` is NULL for a record that cannot be had. */
static void keep(tail *self, size_t at, arrival *item)
{
    record *found = item && !is_at_hand(self, at) ? arrival_open(item) : NULL;
    if (is_at_hand(self, at) || (item && !found))
        return;
    hit *entry = found ? hit_new(found, self->search->report.source) : NULL;
    g_hash_table_insert(self->hits, GSIZE_TO_POINTER(at), entry);
    self->memory += hit_memory(entry);
    if (item)
        arrival_close(item);
}

static bool is_in_place(const tail *self, size_t at, const arrival *item)
{
    return key_at(self, at) && !item->fault &&
           record_key_matches(key_at(self, at), key_at(self, at - 1), &item->key);
}

/* A fetch may run into positions that were read before, and they show whether records have moved.
 */
static void notice_moves(const tail *self)
{
    source_search *from = self->search;
    for (guint i = 0; i < from->arrived->len; i++) {
        const arrival *item = arrival_at(from->arrived, i);
        from->report.changed |=
            key_at(self, from->start + i) && !is_in_place(self, from->start + i, item);
    }
}

static void take_new(tail *self, size_t at, arrival *item)
{
    if (key_at(self, at) || is_gap(self, at)) {
        if (is_in_place(self, at, item) && !is_gap(self, at))
            keep(self, at, item);
        return;
    }
    bool is_new = source_search_is_new(self->search, item);
    /* A record that is left out as a repeat still marks the place for the next fetch. */
    if (is_new || (!item->fault && at > self->furthest))
        key_table_put(self->search->keys, at, &item->key);
    if (is_new || at <= self->furthest)
        keep(self, at, is_new ? item : NULL);
    else
        g_array_append_val(self->gaps, at);
    self->furthest = MAX(self->furthest, at);
}

/* The source may now end before positions that were given out. */
static void finish_new(tail *self)
{
    const source_search *from = self->search;
    size_t end = MIN(from->wanted.start + from->wanted.count, self->furthest + 1);
    for (size_t at = from->start + from->arrived->len; at < end; at++)
        if (!key_at(self, at) && !is_gap(self, at))
            keep(self, at, NULL);
}

static bool is_missing(const tail *self, size_t at)
{
    return at >= self->sought.start && at < self->sought.start + self->sought.count &&
           !is_at_hand(self, at) && !is_gap(self, at);
}

static void list_wanted(tail *self)
{
    self->wanted = g_hash_table_new(record_key_hash, record_key_equal);
    for (size_t at = self->sought.start; at < self->sought.start + self->sought.count; at++)
        if (is_missing(self, at))
            g_hash_table_insert(self->wanted, (void *)key_at(self, at), GSIZE_TO_POINTER(at));
}

static void take_again(tail *self, size_t at, arrival *item)
{
    if (is_missing(self, at) && is_in_place(self, at, item)) {
        keep(self, at, item);
    } else if (!item->fault) {
        size_t was_at = GPOINTER_TO_SIZE(g_hash_table_lookup(self->wanted, &item->key));
        self->search->report.changed |= was_at && is_missing(self, was_at);
        if (was_at)
            keep(self, was_at, item);
    }
}

static void finish_again(tail *self)
{
    bool is_last_attempt = ++self->attempts == G_N_ELEMENTS(margins);
    bool has_missing = false;
    for (size_t at = self->sought.start; at < self->sought.start + self->sought.count; at++) {
        has_missing |= is_missing(self, at);
        if (is_last_attempt && is_missing(self, at))
            keep(self, at, NULL);
    }
    self->search->report.changed |= has_missing;
    self->attempts = has_missing && !is_last_attempt ? self->attempts : 0;
    g_clear_pointer(&self->wanted, g_hash_table_unref);
}

bool tail_take_step(tail *tail)
{
    source_search *from = tail->search;
    bool is_rereading = tail_is_rereading(tail);
    if (tail->next == 0 && is_rereading)
        list_wanted(tail);
    else if (tail->next == 0)
        notice_moves(tail);

    if (tail->next < from->arrived->len) {
        (is_rereading ? take_again : take_new)(tail, from->start + tail->next,
                                               arrival_at(from->arrived, tail->next));
        tail->next++;
        return true;
    }
    (is_rereading ? finish_again : finish_new)(tail);
    source_search_set_arrived(from, NULL);
    tail->next = 0;
    return false;
}

hit *tail_hit(const tail *tail, size_t position)
{
    return g_hash_table_lookup(tail->hits, GSIZE_TO_POINTER(at_of(tail, position)));
}

void tail_empty(tail *tail, size_t first, size_t last)
{
    size_t start = at_of(tail, first);
    size_t end = at_of(tail, last + 1);
    GHashTableIter hits;
    g_hash_table_iter_init(&hits, tail->hits);
    for (void *at, *entry; g_hash_table_iter_next(&hits, &at, &entry);) {
        if (GPOINTER_TO_SIZE(at) < start || GPOINTER_TO_SIZE(at) >= end) {
            tail->memory -= hit_memory(entry);
            g_hash_table_iter_remove(&hits);
        }
    }
}

void tail_trim(tail *tail, size_t first, size_t last, size_t most_memory)
{
    if (g_hash_table_size(tail->hits) > MOST_KEPT || tail->memory > most_memory)
        tail_empty(tail, first, last);
}
