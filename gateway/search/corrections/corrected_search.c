#include "gateway/search/corrections/corrected_search.h"

#include "cql/to_cql.h"
#include "gateway/search/corrections/correction_search.h"

enum { TIME_DIVISOR = 4 };

typedef struct {
    pending_search pending;
    search_request request; /* It has its own query and caller. */
    correction_spec spec;
    pending_search *step;      /* A search for hits, or for a correction; or NULL. */
    result_page *typed_page;   /* What the query has found as it was typed; or NULL. */
    page_correction corrected; /* It owns its texts. */
    page_fn *done;
    void *context;
} corrected_search;

static void forget_correction(corrected_search *self)
{
    g_free((char *)self->corrected.changes);
    g_free((char *)self->corrected.query);
    self->corrected = (page_correction){0};
}

static void free_search(pending_search *pending)
{
    corrected_search *self = (corrected_search *)pending;
    if (self->step)
        self->step->cancel(self->step);
    g_clear_pointer(&self->typed_page, result_page_free);
    forget_correction(self);
    g_ptr_array_unref(self->spec.database.sources);
    g_ptr_array_unref(self->spec.sources);
    g_ptr_array_unref(self->spec.incomplete_pages);
    g_hash_table_unref(self->spec.known);
    cql_query_unref((cql_query *)self->request.query);
    g_free((char *)self->request.caller);
    g_free(self);
}

/* ---- The caller's last correction ----
 *
 * A client that repeats its query for the next page must get the same correction, whatever the
 * sources would say by then. So must one that reloads the first page while the catalogue that gave
 * the correction is down. */

/* The caller frees it. */
static char *key_of_note(const search_request *request)
{
    g_autofree char *query = cql_to_cql(request->query);
    return g_strjoin("\n", request->caller, request->database->name, query, NULL);
}

static const char *last_correction(const corrected_search *self)
{
    searcher *searcher = self->spec.searcher;
    g_autofree char *key = key_of_note(&self->request);
    return correction_notes_get(searcher_notes(searcher), key, loop_now(searcher_loop(searcher)));
}

static void note_correction(const corrected_search *self)
{
    searcher *searcher = self->spec.searcher;
    g_autofree char *key = key_of_note(&self->request);
    correction_notes_set(
        searcher_notes(searcher), key, self->corrected.is_applied ? self->corrected.changes : NULL,
        loop_now(searcher_loop(searcher)) + searcher_config(searcher)->limits.result_idle);
}

static bool is_first_page(const search_request *request)
{
    return request->start == 1 && !request->work;
}

static void finish(corrected_search *self, const result_page *page)
{
    result_page labelled = *page;
    labelled.correction = self->corrected;
    if (self->typed_page)
        labelled.set.is_new_search = self->typed_page->set.is_new_search;
    if (self->request.correcting == CORRECTION_APPLIED)
        note_correction(self);
    self->done(self->context, &labelled);
    free_search(&self->pending);
}

/* Puts a source's failure in place of its report on the typed words. A timeout is no failure here,
 * since the searches for a correction have only a part of the source's time. */
static void take_failure(void *later_report, void *typed_page)
{
    source_report *later = later_report;
    GPtrArray *reports = ((result_page *)typed_page)->reports;
    for (guint i = 0; i < reports->len; i++)
        if (((const source_report *)reports->pdata[i])->source == later->source &&
            (later->state == SOURCE_ERROR || later->state == SOURCE_SKIPPED))
            reports->pdata[i] = later;
}

/* A reader who would have been given a correction's hits must be told if a source has failed while
 * that was looked for. To other clients, the typed words' count is the whole answer. */
static void finish_as_typed(corrected_search *self)
{
    const GPtrArray *pages = self->spec.incomplete_pages;
    if (self->request.correcting == CORRECTION_APPLIED && pages->len > 0) {
        for (guint i = 0; i < pages->len; i++)
            g_ptr_array_foreach(((const result_page *)pages->pdata[i])->reports, take_failure,
                                self->typed_page);
        g_ptr_array_set_size(self->typed_page->problems, 0);
        result_page_check_empty(self->typed_page);
    }
    finish(self, self->typed_page);
}

/* ---- Using a correction ---- */

/* A source may have changed or failed since the correction was found. */
static void on_corrected_page(void *context, const result_page *page)
{
    corrected_search *self = context;
    self->step = NULL;
    bool is_delivered =
        !self->typed_page || !result_page_has_found_nothing(page) || page->problems->len > 0;
    if (!is_delivered)
        forget_correction(self);
    finish(self, is_delivered ? page : self->typed_page);
}

/* Gives the corrected query, which the caller frees; or NULL if the correction changes nothing. */
static cql_query *take_correction(corrected_search *self, const char *correction)
{
    const cql_options *options = &searcher_config(self->spec.searcher)->cql;
    cql_query *query =
        correction ? correction_apply(correction, self->request.query, options) : NULL;
    if (query)
        self->corrected = (page_correction){g_strdup(correction), cql_to_cql(query), false};
    return query;
}

static bool search_corrected(corrected_search *self, const cql_query *query, diag **problem)
{
    search_request asked = self->request;
    asked.query = query;
    self->step = searcher_search(self->spec.searcher, &asked, on_corrected_page, self, problem);
    self->corrected.is_applied = self->step;
    return self->step;
}

/* ---- Finding one ---- */

static void on_correction(void *context, const char *correction)
{
    corrected_search *self = context;
    self->step = NULL;
    if (!correction && self->request.correcting == CORRECTION_APPLIED)
        correction = last_correction(self);
    g_autoptr(cql_query) query = take_correction(self, correction);
    g_autoptr(diag) problem = NULL;
    bool applies = query && self->request.correcting == CORRECTION_APPLIED &&
                   result_page_is_complete(self->typed_page);
    if (!applies || !search_corrected(self, query, &problem))
        finish_as_typed(self);
}

static void on_stores_answer(void *context, const char *correction)
{
    corrected_search *self = context;
    self->spec.done = on_correction;
    self->step = correction ? NULL : correction_from_catalogues(&self->spec);
    if (!self->step)
        on_correction(self, correction);
}

static void list_answering_sources(corrected_search *self)
{
    searcher *searcher = self->spec.searcher;
    milliseconds longest = 0;
    for (guint i = 0; i < self->typed_page->reports->len; i++) {
        const source_report *report = self->typed_page->reports->pdata[i];
        if (report->state != SOURCE_OK)
            continue;
        g_ptr_array_add(self->spec.database.sources, (source_settings *)report->source);
        g_ptr_array_add(self->spec.sources, searcher_source(searcher, report->source));
        longest = MAX(longest, report->source->timeout);
    }
    longest = self->request.timeout > 0 ? MIN(longest, self->request.timeout) : longest;
    self->spec.deadline = loop_now(searcher_loop(searcher)) + longest / TIME_DIVISOR;
}

static bool has_suspects(const cql_query *query)
{
    g_autoptr(arena) scratch = arena_new();
    return correction_word_groups(scratch, query).count > 0;
}

static void on_typed_page(void *context, const result_page *page)
{
    corrected_search *self = context;
    self->step = NULL;
    if (self->request.correcting == CORRECTION_UNWANTED || !result_page_has_found_nothing(page) ||
        !has_suspects(self->request.query)) {
        finish(self, page);
        return;
    }
    self->typed_page = result_page_copy(page);
    list_answering_sources(self);
    self->step = correction_from_stores(&self->spec);
    if (!self->step)
        on_stores_answer(self, NULL);
}

static search_progress progress_of(const pending_search *pending, size_t most)
{
    const pending_search *step = ((const corrected_search *)pending)->step;
    return step->progress ? step->progress(step, most) : search_progress_new();
}

static bool begin(corrected_search *self, const char *correction, diag **problem)
{
    const search_request *request = &self->request;
    if (request->correcting == CORRECTION_APPLIED && !is_first_page(request))
        correction = last_correction(self);
    g_autoptr(cql_query) query = take_correction(self, correction);
    if (query)
        return search_corrected(self, query, problem);
    self->step = searcher_search(self->spec.searcher, request, on_typed_page, self, problem);
    return self->step;
}

pending_search *corrected_search_begin(searcher *searcher, const search_request *request,
                                       page_fn *done, void *context, diag **problem)
{
    bool may_correct = request->correcting == CORRECTION_APPLIED ||
                       (request->correcting == CORRECTION_SUGGESTED && is_first_page(request));
    if (!may_correct && !request->correction)
        return searcher_search(searcher, request, done, context, problem);

    corrected_search *self = g_new(corrected_search, 1);
    *self = (corrected_search){.pending = {free_search, progress_of},
                               .request = *request,
                               .done = done,
                               .context = context};
    self->request.query = cql_query_ref(request->query);
    self->request.caller = g_strdup(request->caller);
    self->request.correcting = request->correction ? CORRECTION_UNWANTED : request->correcting;
    self->spec = (correction_spec){
        .searcher = searcher,
        .database = *request->database,
        .query = self->request.query,
        .caller = self->request.caller,
        .sources = g_ptr_array_new(),
        .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .incomplete_pages = g_ptr_array_new_with_free_func((GDestroyNotify)result_page_free),
        .done = on_stores_answer,
        .context = self};
    self->spec.database.sources = g_ptr_array_new();
    if (begin(self, request->correction, problem))
        return &self->pending;
    free_search(&self->pending);
    return NULL;
}
