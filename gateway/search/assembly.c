#include "gateway/search/assembly.h"

#include "gateway/search/merger.h"
#include "gateway/search/relevance.h"
#include "records/match/fullness.h"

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

static diag *check_keys(const assembly *self, const branch *from)
{
    const hit *last = self->placed->len > 0 ? self->placed->pdata[self->placed->len - 1] : NULL;
    diag *problem = NULL;
    for (guint i = 0; i < from->arrived->len && !problem; i++) {
        record *found = from->arrived->pdata[i];
        g_autofree char *key = found ? sort_key_of(self, found, &problem) : NULL;
        if (key && last && strcmp(key, last->place.text) < 0)
            diag_set(&problem, DIAG_SORT, NULL,
                     "its record %zu belongs before some that have been listed", from->start + i);
    }
    return problem;
}

bool assembly_needs_rest(const assembly *assembly, const branch *branch)
{
    return assembly->sorter && branch->arrived && branch->order == ORDER_OWN &&
           branch->report.hits <= assembly->sort_limit &&
           branch_remaining(branch) > branch->arrived->len;
}

void assembly_check(assembly *assembly, branch *branch)
{
    if (!assembly->sorter || !branch->arrived)
        return;
    diag *problem = NULL;
    if (branch->order == ORDER_OWN && branch->report.hits > assembly->sort_limit) {
        g_autofree char *limit = g_strdup_printf("%zu", assembly->sort_limit);
        problem = diag_new(
            DIAG_TOO_MANY_TO_SORT, limit,
            "it has %zu hits, and no more than %s are fetched for sorting (limits: sort-records)",
            branch->report.hits, limit);
    } else if (branch->order == ORDER_OWN && branch->report.reachable < branch->report.hits) {
        problem =
            diag_new(DIAG_SORT, NULL, "it gives only %zu of its %zu hits, and does not sort them",
                     branch->report.reachable, branch->report.hits);
    }
    problem = problem ? problem : check_keys(assembly, branch);
    if (problem)
        branch_fail(branch, problem);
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

static void add_record(assembly *self, branch *from, record *found, place at, bool merges)
{
    hit *entry = merges ? merger_find(self->merger, found, from->report.source) : NULL;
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
    if (merges)
        merger_add(self->merger, entry, added);
}

static void add_arrivals(assembly *self, branch *from, bool merges)
{
    g_autoptr(GPtrArray) arrived = branch_take(from);
    for (guint i = 0; i < arrived->len; i++) {
        record *found = arrived->pdata[i];
        place at = found ? place_of(self, from, found, from->start + i) : (place){0};
        if (!found || (self->sorter && !at.text))
            continue;
        move_frontier(self, from, found, &at);
        add_record(self, from, found, at, merges);
    }
    if (!self->sorter)
        from->frontier = (place){NULL, (gint64)from->rank, G_MAXINT64};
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

void assembly_add_round(assembly *assembly, GPtrArray *branches, bool may_merge)
{
    for (guint i = 0; i < branches->len; i++)
        if (((branch *)branches->pdata[i])->arrived)
            add_arrivals(assembly, branches->pdata[i], may_merge && assembly->matches);

    const place *frontier = frontier_of(assembly, branches);
    GPtrArray *waiting = assembly->waiting;
    g_ptr_array_sort(waiting, compare_hits);
    guint ready = 0;
    for (; ready < waiting->len; ready++) {
        hit *entry = waiting->pdata[ready];
        if (frontier && compare_places(&entry->place, frontier) > 0)
            break;
        entry->is_placed = true;
        entry->is_served = assembly->is_shared;
        g_ptr_array_add(assembly->placed, entry);
    }
    if (ready > 0)
        g_ptr_array_remove_range(waiting, 0, ready);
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
    for (size_t i = 0; i < assembly->order.count; i++)
        if (assembly->order.keys[i].missing == MISSING_OMIT)
            return true;
    return false;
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
        .merger = merger_new(),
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
