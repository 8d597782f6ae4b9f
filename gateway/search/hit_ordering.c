#include "gateway/search/hit_ordering.h"

#include "gateway/search/merger.h"
#include "gateway/search/relevance.h"
#include "records/match/fullness.h"

enum { ENOUGH_TO_FORESEE = 1000, WORK_OF_SORTING = 32 };

struct hit_ordering {
    merge_order merge;
    bool matches;
    bool is_shared;
    keywords *wanted; /* when ranking */
    sorter *sorter;   /* when sorting */
    sort_order order;
    size_t sort_limit;
    merger *merger;
    GPtrArray *placed;
    GPtrArray *waiting;
    size_t source_count;
    size_t memory;
    size_t records;
    size_t largest; /* of them, in bytes */

    /* The work that is under way. */
    GPtrArray *searches;
    guint next_search;
    guint next_arrival;
    bool is_checking;
    bool merges;
};

static int compare_places(const place *a, const place *b)
{
    int by_text = g_strcmp0(a->text, b->text);
    if (by_text != 0 || a->major != b->major)
        return by_text != 0 ? by_text : a->major < b->major ? -1 : 1;
    return (a->minor > b->minor) - (a->minor < b->minor);
}

static int compare_hits(const void *a, const void *b)
{
    return compare_places(&(*(hit *const *)a)->place, &(*(hit *const *)b)->place);
}

static char *sort_key_of(const hit_ordering *self, record *found, diag **problem)
{
    filing under = filing_of(found);
    return sorter_key(self->sorter, &under, problem);
}

static bool has_rule_for_missing(const hit_ordering *self, missing_action rule)
{
    for (size_t i = 0; i < self->order.count; i++)
        if (self->order.keys[i].missing == rule)
            return true;
    return false;
}

static diag *check_key(const hit_ordering *self, arrival *item, size_t position)
{
    const hit *last = self->placed->len > 0 ? self->placed->pdata[self->placed->len - 1] : NULL;
    record *found = last || has_rule_for_missing(self, MISSING_FAIL) ? arrival_open(item) : NULL;
    diag *problem = NULL;
    g_autofree char *key = found ? sort_key_of(self, found, &problem) : NULL;
    if (key && last && strcmp(key, last->place.text) < 0)
        diag_set(&problem, DIAG_SORT, NULL,
                 "its record %zu belongs before some that have been listed", position);
    arrival_close(item);
    return problem;
}

bool hit_ordering_needs_rest(const hit_ordering *ordering, const source_search *search)
{
    return ordering->sorter && search->arrived && search->order == ORDER_OWN &&
           search->report.hits <= ordering->sort_limit &&
           source_search_remaining(search) > search->arrived->len;
}

static diag *check_size(const hit_ordering *self, const source_search *from)
{
    const source_report *report = &from->report;
    if (from->order == ORDER_OWN && report->hits > self->sort_limit) {
        g_autofree char *limit = g_strdup_printf("%zu", self->sort_limit);
        return diag_new(
            DIAG_TOO_MANY_TO_SORT, limit,
            "it has %zu hits, and no more than %s are fetched for sorting (limits: sort-records)",
            report->hits, limit);
    }
    if (from->order == ORDER_OWN && report->reachable < report->hits)
        return diag_new(DIAG_SORT, NULL,
                        "it gives only %zu of its %zu hits, and does not sort them",
                        report->reachable, report->hits);
    return NULL;
}

/* Returns whether the branch has more to check. */
static bool check_arrival(const hit_ordering *self, source_search *from, guint i)
{
    diag *problem = i == 0 ? check_size(self, from) : NULL;
    if (!problem && i < from->arrived->len && !arrival_at(from->arrived, i)->is_outdated)
        problem = check_key(self, arrival_at(from->arrived, i), from->start + i);
    if (problem)
        source_search_fail(from, problem);
    return !problem && i < from->arrived->len;
}

/* Sources take turns among records that are otherwise equal. */
static place place_of(const hit_ordering *self, const source_search *from, record *found,
                      size_t position)
{
    gint64 turn = (gint64)(position * self->source_count + from->rank);
    if (self->sorter)
        return (place){sort_key_of(self, found, &(diag *){NULL}), 0, turn};
    if (self->merge == MERGE_PRIORITY)
        return (place){NULL, (gint64)from->rank, (gint64)position};
    return (place){NULL, self->wanted ? -relevance_of(found, self->wanted) : 0, turn};
}

/* A source that sorts by its own rules may put records without a value anywhere. */
static void move_frontier(const hit_ordering *self, source_search *from, record *found,
                          const place *at)
{
    bool tells = from->order == ORDER_EXACT || (from->order == ORDER_CLAIMED &&
                                                filing_of(found).values[self->order.keys[0].field]);
    if (!tells)
        return;
    g_free(from->frontier.text);
    from->frontier = (place){g_strdup(at->text), G_MAXINT64, 0};
}

/* The fullest record is kept, until a reader has seen one or a sort has gone by it. */
static holder *join(hit_ordering *self, hit *twin, const source_search *from, record *found,
                    place *at)
{
    g_autoptr(record) kept = twin->fullness == 0 ? hit_record(twin) : NULL;
    twin->fullness = kept ? record_fullness(kept) : twin->fullness;
    size_t fullness = record_fullness(found);
    bool instead = fullness > twin->fullness && !twin->is_served &&
                   !(self->sorter && twin->is_placed && !g_str_equal(at->text, twin->place.text));
    if (instead)
        twin->fullness = fullness;
    if (!twin->is_placed && (self->sorter ? instead : compare_places(at, &twin->place) < 0)) {
        place earlier = twin->place;
        twin->place = *at;
        *at = earlier;
    }
    g_free(at->text);
    return hit_join(twin, found, from->report.source, instead);
}

static void add_record(hit_ordering *self, source_search *from, record *found, place at)
{
    hit *entry = self->merges ? merger_find(self->merger, found, from->rank) : NULL;
    holder *added;
    if (entry) {
        self->memory -= hit_memory(entry);
        added = join(self, entry, from, found, &at);
        from->report.merged++;
    } else {
        entry = hit_new(found, from->report.source);
        entry->place = at;
        added = entry->holders;
        g_ptr_array_add(self->waiting, entry);
    }
    self->memory += hit_memory(entry);
    self->records++;
    self->largest = MAX(self->largest, g_bytes_get_size(found->original.bytes));
    if (self->merges)
        merger_add(self->merger, entry, added);
}

static void finish_search(const hit_ordering *self, source_search *from)
{
    from->taken += from->arrived->len;
    source_search_set_arrived(from, NULL);
    if (!self->sorter)
        from->frontier = (place){NULL, (gint64)from->rank, G_MAXINT64};
}

/* Returns whether the branch has more to add. */
static bool add_arrival(hit_ordering *self, source_search *from, guint i)
{
    if (i == from->arrived->len) {
        finish_search(self, from);
        return false;
    }
    arrival *item = arrival_at(from->arrived, i);
    record *found = source_search_is_new(from, item) ? arrival_open(item) : NULL;
    if (!item->fault)
        key_table_put(from->keys, from->start + i, &item->key);
    place at = found ? place_of(self, from, found, from->start + i) : (place){0};
    if (found && (!self->sorter || at.text)) {
        move_frontier(self, from, found, &at);
        add_record(self, from, found, at);
    }
    arrival_close(item);
    return true;
}

/* How far the list is certain: NULL if a round settles all that it brings. */
static const place *frontier_of(const hit_ordering *self, const GPtrArray *searches)
{
    const place *nearest = NULL;
    for (guint i = 0; i < searches->len && (self->sorter || self->merge == MERGE_PRIORITY); i++) {
        const source_search *each = searches->pdata[i];
        if (source_search_has_more(each) &&
            (!nearest || compare_places(&each->frontier, nearest) < 0))
            nearest = &each->frontier;
    }
    return nearest;
}

static void place_hits(hit_ordering *self)
{
    const place *frontier = frontier_of(self, self->searches);
    GPtrArray *waiting = self->waiting;
    g_ptr_array_sort(waiting, compare_hits);
    guint ready = 0;
    for (; ready < waiting->len; ready++) {
        hit *entry = waiting->pdata[ready];
        if (frontier && compare_places(&entry->place, frontier) > 0)
            break;
        entry->is_placed = true;
        entry->is_served = self->is_shared;
        g_ptr_array_add(self->placed, entry);
    }
    if (ready > 0)
        g_ptr_array_remove_range(waiting, 0, ready);
}

void hit_ordering_begin_check(hit_ordering *ordering, GPtrArray *searches)
{
    ordering->searches = searches;
    ordering->next_search = 0;
    ordering->is_checking = true;
}

void hit_ordering_begin_round(hit_ordering *ordering, GPtrArray *searches, bool may_merge)
{
    ordering->searches = searches;
    ordering->next_search = 0;
    ordering->is_checking = false;
    ordering->merges = may_merge && ordering->matches;
}

bool hit_ordering_step(hit_ordering *ordering)
{
    if (ordering->next_search == ordering->searches->len) {
        if (!ordering->is_checking)
            place_hits(ordering);
        return false;
    }
    source_search *from = ordering->searches->pdata[ordering->next_search];
    guint i = ordering->next_arrival++;
    if (!from->arrived || !(ordering->is_checking ? check_arrival(ordering, from, i)
                                                  : add_arrival(ordering, from, i))) {
        ordering->next_search++;
        ordering->next_arrival = 0;
    }
    return true;
}

size_t hit_ordering_work(const hit_ordering *ordering)
{
    return ordering->largest + (size_t)WORK_OF_SORTING * ordering->waiting->len;
}

bool hit_ordering_sorts(const hit_ordering *ordering)
{
    return ordering->sorter;
}

bool hit_ordering_needs(const hit_ordering *ordering, GPtrArray *searches,
                        const source_search *search)
{
    const place *frontier = frontier_of(ordering, searches);
    return source_search_has_more(search) &&
           (!frontier || compare_places(&search->frontier, frontier) == 0);
}

bool hit_ordering_allows_tail(const hit_ordering *ordering, const source_search *search)
{
    return ordering->waiting->len == 0 && (!ordering->sorter || search->order == ORDER_EXACT);
}

bool hit_ordering_leaves_out(const hit_ordering *ordering)
{
    return has_rule_for_missing(ordering, MISSING_OMIT);
}

hit_ordering *hit_ordering_new(const search_plan *plan, bool is_shared)
{
    const source_query *asked = &plan->asked;
    bool sorts = asked->order.count > 0;
    hit_ordering *self = g_new(hit_ordering, 1);
    *self = (hit_ordering){
        .merge = plan->database->merge,
        .matches = plan->database->matches,
        .is_shared = is_shared,
        .wanted =
            !sorts && plan->database->merge == MERGE_RELEVANCE ? keywords_of(asked->query) : NULL,
        .sorter = sorts ? sorter_new(&asked->order) : NULL,
        .order = asked->order,
        .sort_limit = asked->sort_limit,
        .merger = merger_new(plan->breakers->len),
        .placed = g_ptr_array_new_with_free_func((GDestroyNotify)hit_free),
        .waiting = g_ptr_array_new(),
        .source_count = plan->breakers->len,
    };
    return self;
}

void hit_ordering_free(hit_ordering *ordering)
{
    g_ptr_array_set_free_func(ordering->waiting, (GDestroyNotify)hit_free);
    g_ptr_array_unref(ordering->waiting);
    g_ptr_array_unref(ordering->placed);
    g_clear_pointer(&ordering->wanted, keywords_free);
    g_clear_pointer(&ordering->sorter, sorter_free);
    merger_free(ordering->merger);
    g_free(ordering);
}

const GPtrArray *hit_ordering_placed(const hit_ordering *ordering)
{
    return ordering->placed;
}

size_t hit_ordering_waiting(const hit_ordering *ordering)
{
    return ordering->waiting->len;
}

size_t hit_ordering_memory(const hit_ordering *ordering)
{
    return sizeof *ordering + (ordering->wanted ? 2 * sizeof(keywords) : 0) + ordering->memory +
           merger_memory(ordering->merger);
}

/* The largest record is left out of the average, since one may be far larger than all others. */
size_t hit_ordering_foresee(const hit_ordering *ordering, size_t hits, size_t unseen, size_t much)
{
    size_t had = ordering->placed->len + ordering->waiting->len;
    size_t memory = hit_ordering_memory(ordering);
    memory -= MIN(memory, ordering->largest);
    if (had == 0 || hits <= had || (ordering->records < ENOUGH_TO_FORESEE && memory < much))
        return 0;
    size_t needed = MIN(unseen, (hits - had) * ordering->records / had);
    return memory / ordering->records * needed;
}
