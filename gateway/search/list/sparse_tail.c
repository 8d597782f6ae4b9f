#include "gateway/search/list/sparse_tail.h"

/* A fetch for new positions reads ahead to at least this many records. */
enum { LEAST_FETCH = 100 };

/* A tail with more hits than this counts as large. */
enum { MOST_KEPT = 2000 };

/* A record that is fetched again may have moved. It is first looked for at its old position, and
 * then among this many on each side. */
static const size_t margins[] = {0, 100, 1100};

/* In this file, `position` counts the tail's hits, and `at` counts the source's records as they
 * were first numbered. The two differ by the records before the tail, and by the gaps: records that
 * were left out because they were unreadable or repeated. */
struct sparse_tail {
    source_search *from;
    GHashTable *hits; /* by `at`; the value is NULL for a record that cannot be had */
    GArray *gaps;     /* the `at` of each, in order */
    size_t furthest;  /* the highest `at` so far; a gap before it would move served positions */
    size_t memory;
    guint next_record; /* among those received, for the next step */

    GPtrArray *substitutes; /* those that have no place yet, in step with the source's `ahead` */
    GHashTable *replaced;   /* the others, by `at`; the value is NULL if there was none left */
    size_t read;            /* how many of the source's positions it has seen */

    position_range sought; /* what was last fetched again */
    size_t attempts;       /* how many of the margins have been tried for that */
    GHashTable *wanted;    /* while its records are taken: each missing `at`, by its record's key */
};

sparse_tail *sparse_tail_new(source_search *from, GPtrArray *substitutes)
{
    sparse_tail *self = g_new(sparse_tail, 1);
    *self = (sparse_tail){.from = from,
                          .hits = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hit_free),
                          .gaps = g_array_new(false, false, sizeof(size_t)),
                          .substitutes = substitutes,
                          .replaced =
                              g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hit_free)};
    return self;
}

void sparse_tail_free(sparse_tail *tail)
{
    g_clear_pointer(&tail->wanted, g_hash_table_unref);
    g_hash_table_unref(tail->hits);
    g_array_unref(tail->gaps);
    g_ptr_array_unref(tail->substitutes);
    g_hash_table_unref(tail->replaced);
    g_free(tail);
}

size_t sparse_tail_length(const sparse_tail *tail)
{
    size_t passed = tail->from->taken + tail->gaps->len;
    return MAX(MAX(source_search_end(tail->from), tail->furthest), passed) - passed;
}

size_t sparse_tail_memory(const sparse_tail *tail)
{
    return tail->memory + tail->gaps->len * sizeof(size_t);
}

/* Finds by bisection how many gaps stand before the position. */
static size_t at_of(const sparse_tail *self, size_t position)
{
    size_t without_gaps = self->from->taken + position;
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

static bool is_gap(const sparse_tail *self, size_t at)
{
    return g_array_binary_search(self->gaps, &at, positions_compare, NULL);
}

static bool is_kept(const sparse_tail *self, size_t at)
{
    return g_hash_table_contains(self->hits, GSIZE_TO_POINTER(at));
}

static const record_key *key_at(const sparse_tail *self, size_t at)
{
    return key_table_at(self->from->keys, at);
}

size_t sparse_tail_missing(const sparse_tail *tail, size_t first, size_t last)
{
    for (size_t position = first; position <= MIN(last, sparse_tail_length(tail)); position++)
        if (!is_kept(tail, at_of(tail, position)))
            return position;
    return 0;
}

void sparse_tail_fetch(sparse_tail *tail, size_t first, size_t last)
{
    size_t start = at_of(tail, first);
    if (!key_at(tail, start)) {
        source_search_fetch(tail->from, start, MAX(last - first + 1, LEAST_FETCH));
        return;
    }
    size_t end = start + 1;
    for (size_t most = at_of(tail, last); end <= most && (key_at(tail, end) || is_gap(tail, end));)
        end++;
    if (start < tail->sought.start || start >= tail->sought.start + tail->sought.count)
        tail->attempts = 0;
    tail->sought = (position_range){start, end - start};
    source_search_refetch(tail->from, tail->sought, margins[tail->attempts]);
}

bool sparse_tail_is_refetching(const sparse_tail *tail)
{
    return tail->from->fetch.purpose == PURPOSE_REFETCH;
}

/* `item` is NULL for a record that cannot be had. */
static void keep(sparse_tail *self, size_t at, received_record *item)
{
    record *found = item && !is_kept(self, at) ? received_record_open(item) : NULL;
    if (is_kept(self, at) || (item && !found))
        return;
    hit *kept = found ? hit_new(found, self->from->report.source) : NULL;
    g_hash_table_insert(self->hits, GSIZE_TO_POINTER(at), kept);
    self->memory += hit_memory(kept);
    if (item)
        received_record_close(item);
}

static bool is_unmoved(const sparse_tail *self, size_t at, const received_record *item)
{
    return key_at(self, at) && !item->fault &&
           record_key_matches(key_at(self, at), key_at(self, at - 1), &item->key);
}

/* A fetch for new positions may run into some that were read before. Those show whether records
 * have moved. */
static void notice_moves(const sparse_tail *self)
{
    source_search *from = self->from;
    for (guint i = 0; i < from->received->len; i++) {
        const received_record *item = received_record_at(from->received, i);
        from->report.changed |=
            key_at(self, from->fetch.start + i) && !is_unmoved(self, from->fetch.start + i, item);
    }
}

/* Each early record has its own substitute, so that the list is the same in whatever order its
 * pages are read. */
static void put_substitute(sparse_tail *self, size_t at, guint index)
{
    GPtrArray *left = self->substitutes;
    g_hash_table_insert(self->replaced, GSIZE_TO_POINTER(at),
                        index < left->len ? g_ptr_array_steal_index(left, index) : NULL);
}

/* An early record may never come, as when the source gives only its first thousand hits. The
 * substitutes that are left then go to the end. */
static void append_substitutes(sparse_tail *self)
{
    const source_search *from = self->from;
    size_t end = source_search_end(from);
    if (from->report.reachable == from->report.hits && from->taken + self->read < end)
        return;
    while (self->substitutes->len > 0) {
        self->furthest = MAX(MAX(self->furthest, end), from->taken) + 1;
        put_substitute(self, self->furthest, self->substitutes->len - 1);
    }
}

static void take_new(sparse_tail *self, size_t at, received_record *item)
{
    if (key_at(self, at) || is_gap(self, at)) {
        if (is_unmoved(self, at, item) && !is_gap(self, at))
            keep(self, at, item);
        return;
    }
    bool is_new = source_search_is_new(self->from, item);
    self->read++;
    int ahead = is_new ? source_search_take_ahead(self->from, item) : -1;
    if (ahead >= 0)
        put_substitute(self, at, ahead);
    /* The key of a record that is left out is kept too, for the next fetch's bookmark. */
    if (is_new || (!item->fault && at > self->furthest))
        key_table_put(self->from->keys, at, &item->key);
    if (is_new || at <= self->furthest)
        keep(self, at, is_new ? item : NULL);
    else
        g_array_append_val(self->gaps, at);
    self->furthest = MAX(self->furthest, at);
}

/* The source may have shrunk, so that it ends before positions that were given out. Those get no
 * record. */
static void finish_new(sparse_tail *self)
{
    const source_search *from = self->from;
    size_t end = MIN(from->fetch.wanted.start + from->fetch.wanted.count, self->furthest + 1);
    for (size_t at = from->fetch.start + from->received->len; at < end; at++)
        if (!key_at(self, at) && !is_gap(self, at))
            keep(self, at, NULL);
    append_substitutes(self);
}

static bool is_missing(const sparse_tail *self, size_t at)
{
    return at >= self->sought.start && at < self->sought.start + self->sought.count &&
           !is_kept(self, at) && !is_gap(self, at);
}

static void list_wanted(sparse_tail *self)
{
    self->wanted = g_hash_table_new(record_key_hash, record_key_equal);
    for (size_t at = self->sought.start; at < self->sought.start + self->sought.count; at++)
        if (is_missing(self, at))
            g_hash_table_insert(self->wanted, (void *)key_at(self, at), GSIZE_TO_POINTER(at));
}

static void take_refetched(sparse_tail *self, size_t at, received_record *item)
{
    if (is_missing(self, at) && is_unmoved(self, at, item)) {
        keep(self, at, item);
    } else if (!item->fault) {
        size_t was_at = GPOINTER_TO_SIZE(g_hash_table_lookup(self->wanted, &item->key));
        self->from->report.changed |= was_at && is_missing(self, was_at);
        if (was_at)
            keep(self, was_at, item);
    }
}

static void finish_refetched(sparse_tail *self)
{
    bool is_last_attempt = ++self->attempts == G_N_ELEMENTS(margins);
    bool has_missing = false;
    for (size_t at = self->sought.start; at < self->sought.start + self->sought.count; at++) {
        has_missing |= is_missing(self, at);
        if (is_last_attempt && is_missing(self, at))
            keep(self, at, NULL);
    }
    self->from->report.changed |= has_missing;
    self->attempts = has_missing && !is_last_attempt ? self->attempts : 0;
    g_clear_pointer(&self->wanted, g_hash_table_unref);
}

bool sparse_tail_step(sparse_tail *tail)
{
    source_search *from = tail->from;
    bool is_refetching = sparse_tail_is_refetching(tail);
    if (tail->next_record == 0 && is_refetching)
        list_wanted(tail);
    else if (tail->next_record == 0)
        notice_moves(tail);

    if (tail->next_record < from->received->len) {
        size_t at = from->fetch.start + tail->next_record;
        received_record *item = received_record_at(from->received, tail->next_record++);
        (is_refetching ? take_refetched : take_new)(tail, at, item);
        return true;
    }
    (is_refetching ? finish_refetched : finish_new)(tail);
    source_search_set_received(from, NULL);
    tail->next_record = 0;
    return false;
}

hit *sparse_tail_hit(const sparse_tail *tail, size_t position)
{
    void *at = GSIZE_TO_POINTER(at_of(tail, position));
    return g_hash_table_lookup(
        g_hash_table_contains(tail->replaced, at) ? tail->replaced : tail->hits, at);
}

void sparse_tail_keep_only(sparse_tail *tail, size_t first, size_t last)
{
    size_t start = at_of(tail, first);
    size_t end = at_of(tail, last + 1);
    GHashTableIter hits;
    g_hash_table_iter_init(&hits, tail->hits);
    for (void *at, *kept; g_hash_table_iter_next(&hits, &at, &kept);) {
        if (GPOINTER_TO_SIZE(at) < start || GPOINTER_TO_SIZE(at) >= end) {
            tail->memory -= hit_memory(kept);
            g_hash_table_iter_remove(&hits);
        }
    }
}

bool sparse_tail_is_large(const sparse_tail *tail, size_t most_memory)
{
    return g_hash_table_size(tail->hits) > MOST_KEPT || tail->memory > most_memory;
}
