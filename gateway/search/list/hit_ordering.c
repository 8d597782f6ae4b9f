#include "gateway/search/list/hit_ordering.h"

#include "gateway/search/fetching/source_searches.h"
#include "gateway/search/list/hit_sorter.h"
#include "gateway/search/list/merger.h"
#include "gateway/search/list/relevance.h"
#include "records/marc/marc_text.h"
#include "records/match/detail_score.h"
#include "records/match/profile.h"

enum { ENOUGH_TO_PREDICT = 1000 };

/* Sorting a waiting hit takes about as long as going through this many bytes. */
enum { WORK_OF_SORTING = 32 };

/* A record of this round, which is still to be scored. */
typedef struct {
    hit *hit;
    record_evidence *evidence;
} unscored_record;

struct hit_ordering {
    merge_order merge;
    bool merges_duplicates;
    bool is_shared;
    bool explains;
    relevance *relevance; /* NULL unless the list is ranked */
    hit_sorter *sorter;   /* NULL unless the list is sorted */
    size_t source_count;
    merger *merger;

    GPtrArray *placed;
    GPtrArray *waiting;
    size_t memory;         /* of all hits */
    size_t record_count;   /* in all hits, including duplicates */
    size_t largest_record; /* in bytes */

    /* The check or the round that is under way. */
    const GPtrArray *sources;
    guint next_source;
    guint next_record;
    bool is_checking;
    bool round_merges;
    bool has_had_round;
    guint placed_before; /* how many hits had positions when it began */
    GArray *unscored;
};

static int compare_ranks(const rank_key *a, const rank_key *b)
{
    int by_text = g_strcmp0(a->text, b->text);
    if (by_text != 0 || a->major != b->major)
        return by_text != 0 ? by_text : a->major < b->major ? -1 : 1;
    return (a->minor > b->minor) - (a->minor < b->minor);
}

static int compare_hits(const void *a, const void *b)
{
    return compare_ranks(&(*(hit *const *)a)->rank, &(*(hit *const *)b)->rank);
}

bool hit_ordering_needs_rest(const hit_ordering *ordering, const source_search *from)
{
    return ordering->sorter && hit_sorter_needs_rest(ordering->sorter, from);
}

/* Returns whether the source has more to check. */
static bool check_received(const hit_ordering *self, source_search *from, guint i)
{
    const hit *last = self->placed->len > 0 ? self->placed->pdata[self->placed->len - 1] : NULL;
    return hit_sorter_check(self->sorter, from, i, last ? last->rank.text : NULL);
}

/* Sources take turns among records that are otherwise equal. A score is added at the end of the
 * round. */
static rank_key rank_of(const hit_ordering *self, const source_search *from, record *found,
                        size_t position)
{
    gint64 turn = (gint64)(position * self->source_count + from->number);
    if (self->sorter)
        return (rank_key){hit_sorter_key(self->sorter, found), 0, turn};
    if (self->merge == MERGE_PRIORITY)
        return (rank_key){NULL, (gint64)from->number, (gint64)position};
    return (rank_key){NULL, 0, turn};
}

/* Adds a duplicate to a hit, and frees or keeps the text of `rank`. The fuller record becomes the
 * hit's, unless a client has seen the present one, or the hit's position was decided by another
 * sort key. In a list that is not sorted, a hit without a position takes the better of the two
 * ranks. */
static holder *merge_into(hit_ordering *self, hit *existing, const source_search *from,
                          record *found, rank_key *rank)
{
    g_autoptr(record) kept = existing->detail_score == 0 ? hit_record(existing) : NULL;
    existing->detail_score = kept ? record_detail_score(kept) : existing->detail_score;
    size_t detail_score = record_detail_score(found);
    bool instead =
        detail_score > existing->detail_score && !existing->is_served &&
        !(self->sorter && existing->has_position && !g_str_equal(rank->text, existing->rank.text));
    if (instead)
        existing->detail_score = detail_score;
    if (!existing->has_position &&
        (self->sorter ? instead : compare_ranks(rank, &existing->rank) < 0)) {
        rank_key earlier = existing->rank;
        existing->rank = *rank;
        *rank = earlier;
    }
    g_free(rank->text);
    return hit_join(existing, found, from->report.source, instead);
}

static void add_record(hit_ordering *self, source_search *from, record *found, rank_key rank,
                       bool is_early)
{
    hit *target = self->round_merges ? merger_find(self->merger, found, from->number) : NULL;
    holder *added;
    if (target) {
        self->memory -= hit_memory(target);
        added = merge_into(self, target, from, found, &rank);
        from->report.merged++;
    } else {
        target = hit_new(found, from->report.source);
        target->rank = rank;
        added = target->holders;
        g_ptr_array_add(self->waiting, target);
    }
    self->memory += hit_memory(target);
    self->record_count++;
    self->largest_record = MAX(self->largest_record, g_bytes_get_size(found->original.bytes));
    if (self->round_merges)
        merger_add(self->merger, target, added);
    if (self->relevance && !target->has_position) {
        unscored_record next = {target,
                                relevance_read(self->relevance, found, from->number, !is_early)};
        g_array_append_val(self->unscored, next);
    }
}

static void finish_source(hit_ordering *self, source_search *from)
{
    from->taken += from->received->len;
    source_search_set_received(from, NULL);
    source_search_set_early(from, NULL);
    g_clear_pointer(&from->statistics, g_bytes_unref);
    if (self->sorter)
        hit_sorter_note_round(self->sorter, from);
    else
        from->lower_bound = (rank_key){NULL, (gint64)from->number, G_MAXINT64};
}

/* Adds a record of the narrower search, unless the round has had it. */
static void add_early(hit_ordering *self, source_search *from, guint i)
{
    received_record *item = received_record_at(from->early, i);
    bool is_new = !item->fault;
    for (guint n = 0; is_new && n < from->received->len; n++)
        is_new = !record_key_equal(&received_record_at(from->received, n)->key, &item->key);
    record *found = is_new ? received_record_open(item) : NULL;
    if (found) {
        from->listed_early = g_array_append_val(from->ahead, item->key)->len;
        add_record(self, from, found, rank_of(self, from, found, from->received->len + 1 + i),
                   true);
    }
    received_record_close(item);
}

static void add_in_turn(hit_ordering *self, source_search *from, guint i)
{
    received_record *item = received_record_at(from->received, i);
    bool is_new = source_search_is_new(from, item);
    from->report.omitted += from->fetch.may_omit && !is_new && (!item->fault || item->is_excluded);
    is_new = is_new && source_search_take_ahead(from, item) < 0;
    record *found = is_new ? received_record_open(item) : NULL;
    if (!item->fault)
        key_table_put(from->keys, from->fetch.start + i, &item->key);
    rank_key rank = found ? rank_of(self, from, found, from->fetch.start + i) : (rank_key){0};
    if (found && (!self->sorter || rank.text)) {
        if (self->sorter)
            hit_sorter_note_record(self->sorter, from, found, rank.text);
        add_record(self, from, found, rank, false);
    }
    received_record_close(item);
}

/* Returns whether the source has more to add. */
static bool add_received(hit_ordering *self, source_search *from, guint i)
{
    guint count = from->received->len;
    if (i < count)
        add_in_turn(self, from, i);
    else if (from->early && i - count < from->early->len)
        add_early(self, from, i - count);
    else
        finish_source(self, from);
    return from->received;
}

/* A hit has the best score of its records. Of two with the same score, that with more holders is
 * first. */
static void score_round(hit_ordering *self)
{
    enum { MOST_HOLDERS = 1000 };
    relevance_end_round(self->relevance);
    for (guint i = 0; i < self->unscored->len; i++) {
        const unscored_record *each = &g_array_index(self->unscored, unscored_record, i);
        gint64 major = -relevance_score(self->relevance, each->evidence) * (MOST_HOLDERS + 1);
        if (self->explains && (major < each->hit->rank.major || !each->hit->explanation)) {
            g_free(each->hit->explanation);
            each->hit->explanation = relevance_explain(self->relevance, each->evidence);
        }
        each->hit->rank.major = MIN(each->hit->rank.major, major);
    }
    g_array_set_size(self->unscored, 0);
    for (guint i = 0; i < self->waiting->len; i++) {
        hit *each = self->waiting->pdata[i];
        size_t count = 0;
        for (const holder *next = each->holders; next && count < MOST_HOLDERS; next = next->next)
            count++;
        each->rank.major -= (gint64)count;
    }
}

/* Returns the rank up to which no more records can come. Returns NULL if every hit can be given its
 * position now, as it always can in a list that is ranked or interleaved round by round. */
static const rank_key *lowest_bound(const hit_ordering *self, const GPtrArray *sources)
{
    const rank_key *lowest = NULL;
    for (guint i = 0; i < sources->len && (self->sorter || self->merge == MERGE_PRIORITY); i++) {
        const source_search *each = source_search_at(sources, i);
        if (source_search_has_more(each) &&
            (!lowest || compare_ranks(&each->lower_bound, lowest) < 0))
            lowest = &each->lower_bound;
    }
    return lowest;
}

static void place_hits(hit_ordering *self)
{
    const rank_key *lower_bound = lowest_bound(self, self->sources);
    GPtrArray *waiting = self->waiting;
    g_ptr_array_sort(waiting, compare_hits);
    guint ready = 0;
    for (; ready < waiting->len; ready++) {
        hit *next = waiting->pdata[ready];
        if (lower_bound && compare_ranks(&next->rank, lower_bound) > 0)
            break;
        next->has_position = true;
        next->is_served = self->is_shared;
        g_ptr_array_add(self->placed, next);
    }
    if (ready > 0)
        g_ptr_array_remove_range(waiting, 0, ready);
}

void hit_ordering_begin_check(hit_ordering *ordering, const GPtrArray *sources)
{
    ordering->sources = sources;
    ordering->next_source = 0;
    ordering->is_checking = true;
}

void hit_ordering_begin_round(hit_ordering *ordering, const GPtrArray *sources, bool may_merge)
{
    ordering->sources = sources;
    ordering->next_source = 0;
    ordering->is_checking = false;
    ordering->round_merges = may_merge && ordering->merges_duplicates;
    ordering->placed_before = ordering->placed->len;
    for (guint i = 0; i < sources->len && ordering->relevance && !ordering->has_had_round; i++) {
        const source_search *each = source_search_at(sources, i);
        if (each->statistics)
            relevance_add_statistics(ordering->relevance, each->statistics);
        else
            relevance_expect_sample(ordering->relevance, each->number, each->report.hits);
    }
    ordering->has_had_round = true;
}

bool hit_ordering_step(hit_ordering *ordering)
{
    if (ordering->next_source == ordering->sources->len) {
        if (ordering->relevance)
            score_round(ordering);
        if (!ordering->is_checking)
            place_hits(ordering);
        return false;
    }
    source_search *from = ordering->sources->pdata[ordering->next_source];
    guint i = ordering->next_record++;
    if (!from->received || !(ordering->is_checking ? check_received(ordering, from, i)
                                                   : add_received(ordering, from, i))) {
        ordering->next_source++;
        ordering->next_record = 0;
    }
    return true;
}

size_t hit_ordering_work(const hit_ordering *ordering)
{
    return ordering->largest_record + (size_t)WORK_OF_SORTING * ordering->waiting->len;
}

bool hit_ordering_ranks(const hit_ordering *ordering)
{
    return !ordering->sorter && ordering->merge == MERGE_RELEVANCE;
}

void hit_ordering_set_keywords(hit_ordering *ordering, query_keywords *wanted)
{
    ordering->relevance = relevance_new(wanted, ordering->source_count);
}

void hit_ordering_add_tags(const hit_ordering *ordering, marc_tags *tags)
{
    if (ordering->relevance)
        relevance_add_tags(ordering->relevance, tags);
    if (ordering->sorter)
        marc_tags_add(tags, FILING_TAGS MARC_DATE_TAGS);
    if (ordering->merges_duplicates && ordering->source_count > 1)
        marc_tags_add(tags, PARTIAL_PROFILE_TAGS);
}

bool hit_ordering_sorts(const hit_ordering *ordering)
{
    return ordering->sorter;
}

bool hit_ordering_needs(const hit_ordering *ordering, const GPtrArray *sources,
                        const source_search *from)
{
    const rank_key *lower_bound = lowest_bound(ordering, sources);
    return source_search_has_more(from) &&
           (!lower_bound || compare_ranks(&from->lower_bound, lower_bound) == 0);
}

bool hit_ordering_allows_tail(const hit_ordering *ordering, const source_search *from)
{
    return ordering->waiting->len == 0 && !from->fetch.may_omit &&
           (!ordering->sorter || from->fetch.order == ORDER_EXACT);
}

bool hit_ordering_omits_records(const hit_ordering *ordering)
{
    return ordering->sorter && hit_sorter_omits_records(ordering->sorter);
}

static void clear_unscored(void *each)
{
    g_free(((unscored_record *)each)->evidence);
}

hit_ordering *hit_ordering_new(const search_plan *plan, bool is_shared)
{

    hit_ordering *self = g_new(hit_ordering, 1);
    *self = (hit_ordering){
        .merge = plan->database->merge,
        .merges_duplicates = plan->database->matches,
        .is_shared = is_shared,
        .explains = plan->explains,
        .sorter = plan->asked.order.count > 0 ? hit_sorter_new(&plan->asked) : NULL,
        .merger = merger_new(plan->breakers->len),
        .placed = g_ptr_array_new_with_free_func((GDestroyNotify)hit_free),
        .waiting = g_ptr_array_new(),
        .source_count = plan->breakers->len,
        .unscored = g_array_new(false, false, sizeof(unscored_record)),
    };
    g_array_set_clear_func(self->unscored, clear_unscored);
    return self;
}

void hit_ordering_free(hit_ordering *ordering)
{
    g_ptr_array_set_free_func(ordering->waiting, (GDestroyNotify)hit_free);
    g_ptr_array_unref(ordering->waiting);
    g_ptr_array_unref(ordering->placed);
    g_array_unref(ordering->unscored);
    g_clear_pointer(&ordering->relevance, relevance_free);
    g_clear_pointer(&ordering->sorter, hit_sorter_free);
    merger_free(ordering->merger);
    g_free(ordering);
}

const GPtrArray *hit_ordering_placed(const hit_ordering *ordering)
{
    return ordering->placed;
}

GPtrArray *hit_ordering_take_last(hit_ordering *ordering, size_t count)
{
    GPtrArray *placed = ordering->placed;
    GPtrArray *taken = g_ptr_array_new_with_free_func((GDestroyNotify)hit_free);
    while (taken->len < count && placed->len > ordering->placed_before)
        g_ptr_array_add(taken, g_ptr_array_steal_index(placed, placed->len - 1));
    return taken;
}

size_t hit_ordering_waiting(const hit_ordering *ordering)
{
    return ordering->waiting->len;
}

size_t hit_ordering_memory(const hit_ordering *ordering)
{
    return sizeof *ordering + (ordering->relevance ? relevance_memory(ordering->relevance) : 0) +
           ordering->memory + merger_memory(ordering->merger);
}

/* The largest record is left out of the average, since one may be far larger than all others. */
size_t hit_ordering_predict_growth(const hit_ordering *ordering, size_t hits, size_t unseen,
                                   size_t enough)
{
    size_t had = ordering->placed->len + ordering->waiting->len;
    size_t memory = hit_ordering_memory(ordering);
    memory -= MIN(memory, ordering->largest_record);
    if (had == 0 || hits <= had || (ordering->record_count < ENOUGH_TO_PREDICT && memory < enough))
        return 0;
    size_t needed = MIN(unseen, (hits - had) * ordering->record_count / had);
    return memory / ordering->record_count * needed;
}
