#include "gateway/search/hit_ordering.h"

#include "gateway/search/merger.h"
#include "gateway/search/relevance.h"
#include "records/match/fullness.h"

enum { ENOUGH_TO_FORESEE = 1000, WORK_OF_SORTING = 32 };

struct assembly {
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
    GPtrArray *branches;
    guint next_branch;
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

static char *sort_key_of(const assembly *self, record *found, diag **problem)
{
    filing under = filing_of(found);
    return sorter_key(self->sorter, &under, problem);
}

static bool has_rule_for_missing(const assembly *self, missing_action rule)
{
    for (size_t i = 0; i < self->order.count; i++)
        if (self->order.keys[i].missing == rule)
            return true;
    return false;
}

static diag *check_key(const assembly *self, arrival *item, size_t position)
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

bool assembly_needs_rest(const assembly *assembly, const branch *branch)
{
    return assembly->sorter && branch->arrived && branch->order == ORDER_OWN &&
           branch->report.hits <= assembly->sort_limit &&
           branch_remaining(branch) > branch->arrived->len;
}

static diag *check_size(const assembly *self, const branch *from)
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
static bool check_arrival(const assembly *self, branch *from, guint i)
{
    diag *problem = i == 0 ? check_size(self, from) : NULL;
    if (!problem && i < from->arrived->len && !arrival_at(from->arrived, i)->is_outdated)
        problem = check_key(self, arrival_at(from->arrived, i), from->start + i);
    if (problem)
        branch_fail(from, problem);
    return !problem && i < from->arrived->len;
}

/* Sources take turns among records that are otherwise equal. */
static place place_of(const assembly *self, const branch *from, record *found, size_t position)
{
    gint64 turn = (gint64)(position * self->source_count + from->rank);
    if (self->sorter)
        return (place){sort_key_of(self, found, &(diag *){NULL}), 0, turn};
    if (self->merge == MERGE_PRIORITY)
        return (place){NULL, (gint64)from->rank, (gint64)position};
    return (place){NULL, self->wanted ? -relevance_of(found, self->wanted) : 0, turn};
}

/* A source that sorts by its own rules may put records without a value anywhere. */
static void move_frontier(const assembly *self, branch *from, record *found, const place *at)
{
    bool tells = from->order == ORDER_EXACT || (from->order == ORDER_CLAIMED &&
                                                filing_of(found).values[self->order.keys[0].field]);
    if (!tells)
        return;
    g_free(from->frontier.text);
    from->frontier = (place){g_strdup(at->text), G_MAXINT64, 0};
}

/* The fullest record is kept, until a reader has seen one or a sort has gone by it. */
static holder *join(assembly *self, hit *twin, const branch *from, record *found, place *at)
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

static void add_record(assembly *self, branch *from, record *found, place at)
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

static void finish_branch(const assembly *self, branch *from)
{
    from->taken += from->arrived->len;
    branch_set_arrived(from, NULL);
    if (!self->sorter)
        from->frontier = (place){NULL, (gint64)from->rank, G_MAXINT64};
}

/* Returns whether the branch has more to add. */
static bool add_arrival(assembly *self, branch *from, guint i)
{
    if (i == from->arrived->len) {
        finish_branch(self, from);
        return false;
    }
    arrival *item = arrival_at(from->arrived, i);
    record *found = branch_is_new(from, item) ? arrival_open(item) : NULL;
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
static const place *frontier_of(const assembly *self, const GPtrArray *branches)
{
    const place *nearest = NULL;
    for (guint i = 0; i < branches->len && (self->sorter || self->merge == MERGE_PRIORITY); i++) {
        const branch *each = branches->pdata[i];
        if (branch_has_more(each) && (!nearest || compare_places(&each->frontier, nearest) < 0))
            nearest = &each->frontier;
    }
    return nearest;
}

static void place_hits(assembly *self)
{
    const place *frontier = frontier_of(self, self->branches);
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

void assembly_begin_check(assembly *assembly, GPtrArray *branches)
{
    assembly->branches = branches;
    assembly->next_branch = 0;
    assembly->is_checking = true;
}

void assembly_begin_round(assembly *assembly, GPtrArray *branches, bool may_merge)
{
    assembly->branches = branches;
    assembly->next_branch = 0;
    assembly->is_checking = false;
    assembly->merges = may_merge && assembly->matches;
}

bool assembly_step(assembly *assembly)
{
    if (assembly->next_branch == assembly->branches->len) {
        if (!assembly->is_checking)
            place_hits(assembly);
        return false;
    }
    branch *from = assembly->branches->pdata[assembly->next_branch];
    guint i = assembly->next_arrival++;
    if (!from->arrived || !(assembly->is_checking ? check_arrival(assembly, from, i)
                                                  : add_arrival(assembly, from, i))) {
        assembly->next_branch++;
        assembly->next_arrival = 0;
    }
    return true;
}

size_t assembly_work(const assembly *assembly)
{
    return assembly->largest + (size_t)WORK_OF_SORTING * assembly->waiting->len;
}

bool assembly_sorts(const assembly *assembly)
{
    return assembly->sorter;
}

bool assembly_needs(const assembly *assembly, GPtrArray *branches, const branch *branch)
{
    const place *frontier = frontier_of(assembly, branches);
    return branch_has_more(branch) &&
           (!frontier || compare_places(&branch->frontier, frontier) == 0);
}

bool assembly_allows_tail(const assembly *assembly, const branch *branch)
{
    return assembly->waiting->len == 0 && (!assembly->sorter || branch->order == ORDER_EXACT);
}

bool assembly_leaves_out(const assembly *assembly)
{
    return has_rule_for_missing(assembly, MISSING_OMIT);
}

assembly *assembly_new(const search_plan *plan, bool is_shared)
{
    const question *asked = &plan->question;
    bool sorts = asked->order.count > 0;
    assembly *self = g_new(assembly, 1);
    *self = (assembly){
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

void assembly_free(assembly *assembly)
{
    g_ptr_array_set_free_func(assembly->waiting, (GDestroyNotify)hit_free);
    g_ptr_array_unref(assembly->waiting);
    g_ptr_array_unref(assembly->placed);
    g_clear_pointer(&assembly->wanted, keywords_free);
    g_clear_pointer(&assembly->sorter, sorter_free);
    merger_free(assembly->merger);
    g_free(assembly);
}

const GPtrArray *assembly_placed(const assembly *assembly)
{
    return assembly->placed;
}

size_t assembly_waiting(const assembly *assembly)
{
    return assembly->waiting->len;
}

size_t assembly_memory(const assembly *assembly)
{
    return sizeof *assembly + (assembly->wanted ? 2 * sizeof(keywords) : 0) + assembly->memory +
           merger_memory(assembly->merger);
}

/* The largest record is left out of the average, since one may be far larger than all others. */
size_t assembly_foresee(const assembly *assembly, size_t hits, size_t unseen, size_t much)
{
    size_t had = assembly->placed->len + assembly->waiting->len;
    size_t memory = assembly_memory(assembly);
    memory -= MIN(memory, assembly->largest);
    if (had == 0 || hits <= had || (assembly->records < ENOUGH_TO_FORESEE && memory < much))
        return 0;
    size_t needed = MIN(unseen, (hits - had) * assembly->records / had);
    return memory / assembly->records * needed;
}
