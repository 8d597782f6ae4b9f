#include "gateway/search/list/hit_sorter.h"

#include "base/text/date.h"

#include <string.h>

struct hit_sorter {
    sort_order order;
    size_t sort_limit;
    sorter *sorter;
    sorter *by_date; /* for the first key alone; NULL until a source gives years in turn */
};

hit_sorter *hit_sorter_new(const source_query *asked)
{
    hit_sorter *self = g_new(hit_sorter, 1);
    *self = (hit_sorter){asked->order, asked->sort_limit, sorter_new(&asked->order), NULL};
    return self;
}

void hit_sorter_free(hit_sorter *self)
{
    sorter_free(self->sorter);
    g_clear_pointer(&self->by_date, sorter_free);
    g_free(self);
}

static char *sort_key_of(const hit_sorter *self, record *found, diag **problem)
{
    filing values = filing_of(found);
    return sorter_key(self->sorter, &values, problem);
}

char *hit_sorter_key(const hit_sorter *self, record *found)
{
    g_autoptr(diag) ignored = NULL;
    return sort_key_of(self, found, &ignored);
}

static bool has_rule_for_missing(const hit_sorter *self, missing_action rule)
{
    for (size_t i = 0; i < self->order.count; i++)
        if (self->order.keys[i].missing == rule)
            return true;
    return false;
}

bool hit_sorter_omits_records(const hit_sorter *self)
{
    return has_rule_for_missing(self, MISSING_OMIT);
}

bool hit_sorter_needs_rest(const hit_sorter *self, const source_search *from)
{
    return from->received && from->fetch.order == ORDER_OWN &&
           from->report.hits <= self->sort_limit &&
           source_search_remaining(from) > from->received->len;
}

/* ---- Checking a round ---- */

/* Gives the key that the record would have if its date were only a year. */
static char *year_key_of(const hit_sorter *self, record *found, diag **problem)
{
    filing values = filing_of(found);
    const char **date = &values.values[FILE_BY_DATE];
    *date = *date ? arena_printf(found->arena, "%.4s%04d", *date, NEW_YEAR) : NULL;
    return sorter_key(self->sorter, &values, problem);
}

/* Returns a diagnostic if the record has no sort key and must have one, or if it belongs before
 * hits that already have positions; or NULL. */
static diag *check_key(const hit_sorter *self, const source_search *from, received_record *item,
                       size_t position, const char *last)
{
    record *found =
        last || has_rule_for_missing(self, MISSING_FAIL) ? received_record_open(item) : NULL;
    diag *problem = NULL;
    bool is_by_year = from->fetch.order == ORDER_BY_YEARS && self->order.keys[0].descending;
    g_autofree char *key =
        found ? (is_by_year ? year_key_of : sort_key_of)(self, found, &problem) : NULL;
    if (key && last && strcmp(key, last) < 0)
        diag_set(&problem, DIAG_SORT, NULL,
                 "its record %zu belongs before some that have been listed", position);
    received_record_close(item);
    return problem;
}

/* Returns a diagnostic if the source does not sort, and cannot be fetched whole; or NULL. */
static diag *check_count(const hit_sorter *self, const source_search *from)
{
    const source_report *report = &from->report;
    if (from->fetch.order == ORDER_OWN && report->hits > self->sort_limit) {
        g_autofree char *limit = g_strdup_printf("%zu", self->sort_limit);
        return diag_new(
            DIAG_TOO_MANY_TO_SORT, limit,
            "it has %zu hits, and no more than %s are fetched for sorting (limits: sort-records)",
            report->hits, limit);
    }
    if (from->fetch.order == ORDER_OWN && report->reachable < report->hits)
        return diag_new(DIAG_SORT, NULL,
                        "it gives only %zu of its %zu hits, and does not sort them",
                        report->reachable, report->hits);
    return NULL;
}

bool hit_sorter_check(const hit_sorter *self, source_search *from, guint i, const char *last)
{
    diag *problem = i == 0 ? check_count(self, from) : NULL;
    received_record *item = i < from->received->len ? received_record_at(from->received, i) : NULL;
    if (!problem && item && source_search_is_new(from, item))
        problem = check_key(self, from, item, from->fetch.start + i, last);
    if (problem && problem->code == DIAG_SORT && from->fetch.order == ORDER_BY_YEARS) {
        source_search_skip(from, from->fetch.start + i,
                           "the source has it under another date, so it came too late");
        g_clear_pointer(&problem, diag_free);
    }
    if (problem)
        source_search_fail(from, problem);
    return !problem && i < from->received->len;
}

/* ---- Lower bounds ---- */

/* A source that sorts gives nothing later that belongs before this record. But one that sorts by
 * its own rules may put records without a value anywhere, so those say nothing about the rest. */
void hit_sorter_note_record(const hit_sorter *self, source_search *from, record *found,
                            const char *key)
{
    bool is_reliable =
        from->fetch.order == ORDER_EXACT || (from->fetch.order == ORDER_BY_SOURCE &&
                                             filing_of(found).values[self->order.keys[0].field]);
    if (!is_reliable)
        return;
    g_free(from->lower_bound.text);
    from->lower_bound = (rank_key){g_strdup(key), G_MAXINT64, 0};
}

/* With the newest first, a year's records wait for the rest of that year, since one dated by month
 * would come before them. A very large year is not waited for, and its months are not in order. */
void hit_sorter_note_round(hit_sorter *self, source_search *from)
{
    if (from->fetch.order != ORDER_BY_YEARS)
        return;
    sort_order order = {{self->order.keys[0]}, 1};
    sort_key *key = order.keys;
    key->missing =
        key->missing == MISSING_OMIT || key->missing == MISSING_FAIL ? MISSING_LAST : key->missing;
    self->by_date = self->by_date ? self->by_date : sorter_new(&order);
    date_bound bound = from->fetch.bound;
    bool waits = key->descending && !bound.is_large_year;
    g_autofree char *date = g_strdup_printf("%04d%04d", bound.year, waits ? YEARS_END : NEW_YEAR);
    filing values = {.values[FILE_BY_DATE] = bound.year ? date : NULL};
    g_free(from->lower_bound.text);
    from->lower_bound = (rank_key){sorter_key(self->by_date, &values, NULL), G_MAXINT64, 0};
}
