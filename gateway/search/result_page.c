#include "gateway/search/result_page.h"

#include "records/charset_doubt.h"

#include <string.h>

static void clear_work(void *work)
{
    g_clear_pointer(&((page_work *)work)->editions, g_ptr_array_unref);
}

static GArray *new_works(void)
{
    GArray *works = g_array_new(false, false, sizeof(page_work));
    g_array_set_clear_func(works, clear_work);
    return works;
}

result_page result_page_new(size_t start)
{
    return (result_page){.start = start,
                         .sample = g_ptr_array_new(),
                         .terms = g_ptr_array_new(),
                         .hits = g_ptr_array_new(),
                         .works = new_works(),
                         .reports = g_ptr_array_new(),
                         .problems = g_ptr_array_new_with_free_func((GDestroyNotify)diag_free)};
}

void result_page_clear(result_page *page)
{
    g_ptr_array_unref(page->hits);
    g_array_unref(page->works);
    g_ptr_array_unref(page->reports);
    g_ptr_array_unref(page->problems);
    g_ptr_array_unref(page->sample);
    g_ptr_array_unref(page->terms);
}

static source_report *copy_report(arena *arena, const source_report *original)
{
    source_report *copy = arena_memdup(arena, original, sizeof *copy);
    const diag *problem = original->problem;
    copy->narrower = NULL;
    copy->cursor = NULL;
    copy->native = arena_strdup(arena, original->native);
    copy->first_fault = arena_strdup(arena, original->first_fault);
    if (problem)
        copy->problem = arena_memdup(arena,
                                     &(diag){problem->code, arena_strdup(arena, problem->details),
                                             arena_strdup(arena, problem->reason), problem->bib1},
                                     sizeof *problem);
    return copy;
}

static GPtrArray *copy_hits(arena *arena, const GPtrArray *hits)
{
    GPtrArray *copies = g_ptr_array_new_full(hits->len, (GDestroyNotify)hit_copy_clear);
    for (guint i = 0; i < hits->len; i++)
        g_ptr_array_add(copies, hit_copy(arena, hits->pdata[i]));
    return copies;
}

static GArray *copy_works(arena *arena, const GArray *works)
{
    GArray *copies = new_works();
    for (guint i = 0; i < works->len; i++) {
        page_work copy = g_array_index(works, page_work, i);
        copy.editions = copy.editions ? copy_hits(arena, copy.editions) : NULL;
        g_array_append_val(copies, copy);
    }
    return copies;
}

result_page *result_page_copy(const result_page *original)
{
    arena *memory = arena_new();
    result_page *copy = arena_memdup(memory, original, sizeof *copy);
    copy->arena = memory;
    copy->set.query = arena_strdup(memory, original->set.query);
    copy->correction.changes = arena_strdup(memory, original->correction.changes);
    copy->correction.query = arena_strdup(memory, original->correction.query);
    copy->hits = copy_hits(memory, original->hits);
    copy->works = copy_works(memory, original->works);
    copy->sample = copy_hits(memory, original->sample);
    copy->store_facets = original->store_facets ? facet_counts_ref(original->store_facets) : NULL;
    copy->terms = g_ptr_array_new();
    copy->reports = g_ptr_array_new();
    for (guint i = 0; i < original->reports->len; i++)
        g_ptr_array_add(copy->reports, copy_report(memory, original->reports->pdata[i]));
    copy->problems = g_ptr_array_new_with_free_func((GDestroyNotify)diag_free);
    for (guint i = 0; i < original->problems->len; i++)
        g_ptr_array_add(copy->problems, diag_copy(original->problems->pdata[i]));
    return copy;
}

void result_page_free(result_page *copy)
{
    result_page_clear(copy);
    g_clear_pointer(&copy->store_facets, facet_counts_unref);
    arena_free(copy->arena);
}

const page_work *result_page_work(const result_page *page, size_t index)
{
    return index < page->works->len ? &g_array_index(page->works, page_work, index) : NULL;
}

bool result_page_is_all_grouped(const result_page *page)
{
    return page->grouped >= page->hit_total;
}

static size_t memory_of_hits(const GPtrArray *hits)
{
    size_t memory = 0;
    for (guint i = 0; hits && i < hits->len; i++)
        memory += hit_memory(hits->pdata[i]);
    return memory;
}

size_t result_page_memory(const result_page *page)
{
    size_t memory = page->set.query ? strlen(page->set.query) : 0;
    memory += page->store_facets ? facet_counts_memory(page->store_facets) : 0;
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        memory += sizeof *report + (report->native ? strlen(report->native) : 0);
    }
    for (guint i = 0; i < page->works->len; i++)
        memory += memory_of_hits(result_page_work(page, i)->editions);
    return memory + memory_of_hits(page->hits) + memory_of_hits(page->sample);
}

/* Many sources may have the same objection to a query, and it is listed only once. */
static bool is_listed(const GPtrArray *problems, const diag *problem)
{
    for (guint i = 0; i < problems->len; i++) {
        const diag *listed = problems->pdata[i];
        if (listed->code == problem->code && g_strcmp0(listed->details, problem->details) == 0)
            return diag_is_about_query(problem);
    }
    return false;
}

static void add_problems(result_page *page, bool of_optional)
{
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        const diag *problem = report->problem;
        if (!problem || report->source->is_optional != of_optional ||
            is_listed(page->problems, problem))
            continue;
        bool is_fault = !problem->details && !diag_is_about_query(problem);
        diag *named = diag_new(problem->code, is_fault ? report->source->name : problem->details,
                               "source \"%s\": %s", report->source->name, problem->reason);
        named->bib1 = problem->bib1;
        g_ptr_array_add(page->problems, named);
    }
}

/* Most front ends show only the first problem, so that should be one that has failed the page. */
void result_page_blame_sources(result_page *page)
{
    add_problems(page, false);
    add_problems(page, true);
}

bool source_reports_allow_empty(const GPtrArray *reports)
{
    bool has_answer = false;
    for (guint i = 0; i < reports->len; i++) {
        const source_report *report = reports->pdata[i];
        if (report->problem && !report->source->is_optional)
            return false;
        has_answer |= !report->problem;
    }
    return has_answer;
}

void result_page_check_empty(result_page *page)
{
    if (!source_reports_allow_empty(page->reports))
        result_page_blame_sources(page);
    for (guint i = 0; i < page->reports->len && page->problems->len == 0; i++) {
        const source_report *report = page->reports->pdata[i];
        if (report->problem || report->reachable == report->hits ||
            (report->source->is_optional && page->reports->len > 1))
            continue;
        g_autofree char *why = source_report_shortfall(report);
        g_ptr_array_add(page->problems, diag_new(DIAG_TOO_MANY_RECORDS, NULL, "source \"%s\": %s",
                                                 report->source->name, why));
    }
}

bool result_page_has_found_nothing(const result_page *page)
{
    bool has_answer = false;
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        if (source_report_hits(report) > 0)
            return false;
        has_answer |= report->counted && report->state == SOURCE_OK;
    }
    return has_answer;
}

bool source_report_is_complete(const source_report *report)
{
    return report->state == SOURCE_OK && report->reachable == report->hits && !report->partial &&
           !report->changed && report->skipped == 0;
}

bool result_page_is_complete(const result_page *page)
{
    for (guint i = 0; i < page->reports->len; i++)
        if (!source_report_is_complete(page->reports->pdata[i]))
            return false;
    return true;
}

char *result_page_fault(const result_page *page)
{
    return page->problems->len > 0 ? diag_message(page->problems->pdata[0]) : NULL;
}

char *result_page_shortfall(const result_page *page)
{
    if (result_page_is_complete(page))
        return NULL;
    GString *text = g_string_new("This list is incomplete.");
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        g_autofree char *missing = source_report_shortfall(report);
        if (missing)
            g_string_append_printf(text, " Source \"%s\": %s.", report->source->name, missing);
    }
    return g_string_free(text, false);
}

const char *result_page_precision(const result_page *page)
{
    if (result_page_is_complete(page))
        return page->is_exact ? "exact" : "maximum";
    return page->is_exact ? "minimum" : "estimate";
}

const char *source_report_state_name(const source_report *report)
{
    static const char *const names[] = {
        [SOURCE_OK] = "ok",           [SOURCE_TIMEOUT] = "timeout",
        [SOURCE_ERROR] = "error",     [SOURCE_UNSUPPORTED] = "unsupported",
        [SOURCE_SKIPPED] = "skipped",
    };
    return names[report->state];
}

/* VuFind takes a reply for a failure if it has a diagnostic's URI anywhere, and a source's own
 * words may quote one. */
static char *without_diagnostic_uris(const char *text)
{
    GString *plain = g_string_new(text);
    g_string_replace(plain, "info:srw/diagnostic", "SRU diagnostic", 0);
    return g_string_free(plain, false);
}

char *source_report_shortfall(const source_report *report)
{
    if (report->problem)
        return without_diagnostic_uris(report->problem->reason);

    g_autoptr(GString) text = g_string_new(NULL);
    if (report->partial)
        g_string_append(text, "; it searched only part of its records");
    if (report->changed)
        g_string_append(text, "; its results changed while they were being read");
    if (report->reachable < report->hits && report->is_cut_by_filter)
        g_string_append_printf(
            text,
            "; it cannot take the whole query, and only the first %zu of the %zu "
            "records that it finds are tested for the rest (limits: "
            "filter-records)",
            report->reachable, report->hits);
    else if (report->reachable < report->hits)
        g_string_append_printf(text, "; it gives no record after number %zu", report->reachable);
    if (report->skipped > 0)
        g_string_append_printf(text, "; %zu left out, as with %s", report->skipped,
                               report->first_fault);
    return text->len > 0 ? without_diagnostic_uris(text->str + 2) : NULL;
}

char *source_report_warning(const source_report *report)
{
    if (report->doubted == 0 || report->problem)
        return NULL;
    return g_strdup_printf("%zu may have been read in the wrong charset, as with record %zu; if "
                           "the text is wrong, " CHARSET_SETTING_ADVICE,
                           report->doubted, report->first_doubted);
}

char *source_report_message(const source_report *report)
{
    g_autofree char *shortfall = source_report_shortfall(report);
    g_autofree char *doubt = source_report_warning(report);
    return shortfall && doubt ? g_strconcat(shortfall, "; ", doubt, NULL)
                              : g_strdup(shortfall ? shortfall : doubt);
}

search_progress search_progress_new(void)
{
    return (search_progress){g_ptr_array_new(), g_ptr_array_new(),
                             g_ptr_array_new_with_free_func((GDestroyNotify)record_free)};
}

void search_progress_clear(search_progress *progress)
{
    g_ptr_array_unref(progress->reports);
    g_ptr_array_unref(progress->awaited);
    g_ptr_array_unref(progress->records);
}
