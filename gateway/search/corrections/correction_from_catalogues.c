/* Finds a correction with a few questions to catalogues. Each step is taken only if the one before
 * has left a word in doubt:
 *
 * 1. The dictionaries clear the ordinary words.
 * 2. Scans clear the words that a catalogue has, and show the neighbours of the others.
 * 3. A search for the cleared words brings records, which may have the words that were meant.
 * 4. The likeliest corrections are searched for, until one has hits. */
#include "gateway/search/corrections/correction_scans.h"

/* One search brings no more records than this in its first round. */
enum { RECORDS_TO_READ = 20, MOST_SEARCHES = 3 };

typedef struct {
    pending_search pending;
    const correction_spec *spec;
    cql_query *query;
    correction_guesses *guesses;
    timer *deadline;

    /* One of these three is under way. */
    task *task;
    correction_scans *scans;
    pending_search *search;

    size_t searches;
    result_page *page; /* The hits of the cleared words; or NULL. */
    guint next_hit;
    GPtrArray *corrections;
    guint tried;
} catalogue_correcting;

static void release(void *context)
{
    catalogue_correcting *self = context;
    g_clear_pointer(&self->corrections, g_ptr_array_unref);
    g_clear_pointer(&self->page, result_page_free);
    correction_guesses_free(self->guesses);
    cql_query_unref(self->query);
    g_free(self);
}

static void cancel(pending_search *pending)
{
    catalogue_correcting *self = (catalogue_correcting *)pending;
    timer_free(self->deadline);
    g_clear_pointer(&self->scans, correction_scans_free);
    if (self->search)
        self->search->cancel(self->search);
    if (self->task)
        task_abandon(self->task, release);
    else
        release(self);
}

static void finish(catalogue_correcting *self, const char *correction)
{
    const correction_spec *spec = self->spec;
    g_autofree char *found = g_strdup(correction);
    cancel(&self->pending);
    spec->done(spec->context, found);
}

static void give_up(void *context)
{
    finish(context, NULL);
}

static void start_task(catalogue_correcting *self, step_fn *step, loop_fn *done)
{
    self->task = task_start(searcher_tasks(self->spec->searcher),
                            &(task_spec){self->spec->caller, TASK_ON_WORKER, step, done, self});
}

/* A source that hangs gets only half of the time that is left, so the others' answers still count.
 */
static bool start_search(catalogue_correcting *self, const cql_query *query, size_t count,
                         page_fn *done)
{
    const correction_spec *spec = self->spec;
    milliseconds left = spec->deadline - loop_now(searcher_loop(spec->searcher));
    search_request asked = {.database = &spec->database,
                            .query = query,
                            .start = 1,
                            .count = count,
                            .caller = spec->caller,
                            .timeout = MAX(left / 2, 1),
                            .has_lifetime = true,
                            .is_trial = true};
    g_autoptr(diag) problem = NULL;
    if (query && self->searches++ < MOST_SEARCHES)
        self->search = searcher_search(spec->searcher, &asked, done, self, &problem);
    return self->search;
}

static void end_search(catalogue_correcting *self, const result_page *page)
{
    self->search = NULL;
    if (!result_page_is_complete(page))
        g_ptr_array_add(self->spec->incomplete_pages, result_page_copy(page));
}

/* ---- Trying the corrections ---- */

static void try_next(catalogue_correcting *self);

static void on_tried(void *context, const result_page *page)
{
    catalogue_correcting *self = context;
    end_search(self, page);
    if (page->hit_total > 0)
        finish(self, self->corrections->pdata[self->tried - 1]);
    else
        try_next(self);
}

static void try_next(catalogue_correcting *self)
{
    g_autoptr(cql_query) query =
        self->tried < self->corrections->len
            ? correction_apply(self->corrections->pdata[self->tried++], self->query,
                               &searcher_config(self->spec->searcher)->cql)
            : NULL;
    if (!start_search(self, query, 0, on_tried))
        give_up(self);
}

static void begin_trying(void *context)
{
    catalogue_correcting *self = context;
    const result_page *page = self->page;
    self->task = NULL;
    self->corrections = correction_guesses_list(
        self->guesses, page && result_page_is_complete(page) && page->hits->len == page->total);
    try_next(self);
}

/* ---- Guessing ---- */

static bool read_next_hit(void *context)
{
    catalogue_correcting *self = context;
    const GPtrArray *hits = self->page->hits;
    const hit *next = self->next_hit < hits->len ? hits->pdata[self->next_hit++] : NULL;
    g_autoptr(record) found = next ? hit_record(next) : NULL;
    if (found)
        correction_guesses_add_record(self->guesses, found);
    return self->next_hit < hits->len;
}

static void on_other_words_found(void *context, const result_page *page)
{
    catalogue_correcting *self = context;
    end_search(self, page);
    self->page = result_page_copy(page);
    start_task(self, read_next_hit, begin_trying);
}

static void on_scanned(void *context)
{
    catalogue_correcting *self = context;
    g_clear_pointer(&self->scans, correction_scans_free);
    if (!correction_guesses_have_doubt(self->guesses)) {
        give_up(self);
        return;
    }
    g_autoptr(cql_query) other_words = correction_guesses_other_words(self->guesses);
    if (!start_search(self, other_words, RECORDS_TO_READ, on_other_words_found))
        begin_trying(self);
}

static bool read_dictionaries(void *context)
{
    correction_guesses_read_dictionaries(((catalogue_correcting *)context)->guesses);
    return false;
}

static void begin_scans(void *context)
{
    catalogue_correcting *self = context;
    self->task = NULL;
    self->scans = correction_scans_begin(self->spec, self->guesses, on_scanned, self);
}

static gboolean is_catalogue(const void *each, const void *unused)
{
    (void)unused;
    return ((const source *)each)->backend->is_catalogue;
}

pending_search *correction_from_catalogues(const correction_spec *spec)
{
    loop *loop = searcher_loop(spec->searcher);
    if (!g_ptr_array_find_with_equal_func(spec->sources, NULL, is_catalogue, NULL))
        return NULL;
    catalogue_correcting *self = g_new(catalogue_correcting, 1);
    *self = (catalogue_correcting){.pending.cancel = cancel,
                                   .spec = spec,
                                   .query = cql_query_ref(spec->query),
                                   .guesses = correction_guesses_new(spec->query, spec->known),
                                   .deadline = timer_new(loop, give_up, self)};
    timer_start(self->deadline, MAX(spec->deadline - loop_now(loop), 0));
    start_task(self, read_dictionaries, begin_scans);
    return &self->pending;
}
