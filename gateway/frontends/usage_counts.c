#include "gateway/frontends/usage_counts.h"

#include "gateway/config/rights.h"

/* Callers with different rights search different sources under one database's name. Each such
 * selection is counted apart, so that a monitor is shown only those that it may use. */
typedef struct {
    GStrv sources;
    size_t values[PROTOCOL_COUNT][USAGE_COUNT];
} selection_counts;

/* Both tables have a list of selection_counts for each name. A source has one, with no sources. */
struct usage_counts {
    GHashTable *databases;
    GHashTable *sources;
};

static void free_selection(void *data)
{
    g_strfreev(((selection_counts *)data)->sources);
    g_free(data);
}

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

usage_counts *usage_counts_new(void)
{
    return g_memdup2(&(usage_counts){new_table(), new_table()}, sizeof(usage_counts));
}

void usage_counts_free(usage_counts *counts)
{
    g_hash_table_unref(counts->databases);
    g_hash_table_unref(counts->sources);
    g_free(counts);
}

const char *search_protocol_name(search_protocol protocol)
{
    static const char *const names[PROTOCOL_COUNT] = {
        [PROTOCOL_SRU] = "sru",   [PROTOCOL_Z3950] = "z3950",   [PROTOCOL_API] = "api",
        [PROTOCOL_PAGE] = "page", [PROTOCOL_EXPORT] = "export", [PROTOCOL_FEED] = "feed"};
    return names[protocol];
}

static const char *name_of(const database_settings *database)
{
    return *database->name ? database->name : "*";
}

/* ---- Counting ---- */

static bool has_sources(const selection_counts *selection, source_settings *const *sources,
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (g_strcmp0(selection->sources[i], sources[i]->name) != 0)
            return false;
    return !selection->sources[count];
}

static selection_counts *find_or_add(GHashTable *table, const char *name,
                                     source_settings *const *sources, size_t count)
{
    GPtrArray *selections = g_hash_table_lookup(table, name);
    if (!selections) {
        selections = g_ptr_array_new_with_free_func(free_selection);
        g_hash_table_insert(table, g_strdup(name), selections);
    }
    for (guint i = 0; i < selections->len; i++)
        if (has_sources(selections->pdata[i], sources, count))
            return selections->pdata[i];
    selection_counts *added = g_new0(selection_counts, 1);
    added->sources = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        added->sources[i] = g_strdup(sources[i]->name);
    g_ptr_array_add(selections, added);
    return added;
}

static void add_outcome(size_t *values, bool has_failed, size_t hits)
{
    values[USAGE_SEARCHES]++;
    values[USAGE_FAILED] += has_failed;
    values[USAGE_EMPTY] += !has_failed && hits == 0;
    values[USAGE_HITS] += has_failed ? 0 : hits;
}

logged_search usage_counts_add(usage_counts *counts, const counted_search *search,
                               const result_page *page)
{
    /* A correction is applied only when every source has answered the typed words with nothing. */
    bool is_corrected = page->correction.is_applied && !search->names_correction;
    logged_search outcome = {.protocol = search_protocol_name(search->protocol),
                             .database = name_of(search->database),
                             .query = search->query,
                             .has_failed = !is_corrected && page->problems->len > 0,
                             .is_incomplete = !is_corrected && !result_page_is_complete(page),
                             .hits = is_corrected ? 0 : page->hit_total,
                             .corrected_hits = is_corrected ? page->hit_total : 0};
    const GPtrArray *sources = search->database->sources;
    selection_counts *own = find_or_add(counts->databases, outcome.database,
                                        (source_settings *const *)sources->pdata, sources->len);
    add_outcome(own->values[search->protocol], outcome.has_failed, outcome.hits);
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        own = find_or_add(counts->sources, report->source->name, NULL, 0);
        add_outcome(own->values[search->protocol],
                    !is_corrected && (report->state != SOURCE_OK || !report->counted),
                    is_corrected ? 0 : source_report_hits(report));
    }
    return outcome;
}

/* ---- Reading ---- */

static bool may_see(const config *view, const selection_counts *selection)
{
    for (char **name = selection->sources; *name; name++)
        if (rights_withhold(view, *name))
            return false;
    return true;
}

static void add_rows(GArray *rows, GHashTable *table, const char *name, const config *view)
{
    const GPtrArray *selections = g_hash_table_lookup(table, name);
    for (search_protocol protocol = 0; selections && protocol < PROTOCOL_COUNT; protocol++) {
        usage_row row = {.name = name, .protocol = protocol};
        for (guint i = 0; i < selections->len; i++) {
            const selection_counts *each = selections->pdata[i];
            if (!may_see(view, each))
                continue;
            for (usage_measure measure = 0; measure < USAGE_COUNT; measure++)
                row.values[measure] += each->values[protocol][measure];
        }
        if (row.values[USAGE_SEARCHES] > 0)
            g_array_append_val(rows, row);
    }
}

GArray *usage_counts_of_databases(const usage_counts *counts, const config *view)
{
    GArray *rows = g_array_new(false, false, sizeof(usage_row));
    add_rows(rows, counts->databases, name_of(&view->everything), view);
    for (guint i = 0; i < view->databases->len; i++)
        add_rows(rows, counts->databases, name_of(view->databases->pdata[i]), view);
    return rows;
}

GArray *usage_counts_of_sources(const usage_counts *counts, const config *view)
{
    GArray *rows = g_array_new(false, false, sizeof(usage_row));
    const GPtrArray *sources = view->everything.sources;
    for (guint i = 0; i < sources->len; i++)
        add_rows(rows, counts->sources, ((const source_settings *)sources->pdata[i])->name, view);
    return rows;
}
