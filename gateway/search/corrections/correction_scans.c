#include "gateway/search/corrections/correction_scans.h"

enum { MOST_SCANS = 3, TERMS_ON_EACH_SIDE = 25 };
enum { TIME_FOR_SCANS = 1000, SPARED_FOR = 10 * 60 * 1000 };

typedef struct {
    correction_scans *all;
    source *source;
    size_t number;  /* That of the doubted word. */
    cursor *cursor; /* It is NULL unless a scan is under way. */
    char *key;      /* That under which this scan's failure is remembered. */
} catalogue_scan;

struct correction_scans {
    const correction_spec *spec;
    correction_guesses *guesses;
    GPtrArray *catalogues;
    size_t awaited;
    milliseconds deadline;
    timer *timeout;
    loop_fn *done;
    void *context;
};

static milliseconds now(const correction_scans *self)
{
    return loop_now(searcher_loop(self->spec->searcher));
}

static void spare(const catalogue_scan *self)
{
    correction_notes_set(searcher_notes(self->all->spec->searcher), self->key, "",
                         now(self->all) + SPARED_FOR);
}

static bool is_spared(const catalogue_scan *self)
{
    return correction_notes_get(searcher_notes(self->all->spec->searcher), self->key,
                                now(self->all));
}

static void on_terms(void *context, const batch *batch);

static void scan_next(catalogue_scan *self)
{
    correction_scans *all = self->all;
    g_autoptr(cql_query) query =
        self->number < MOST_SCANS ? correction_guesses_scan(all->guesses, self->number) : NULL;
    if (!query)
        return;
    g_free(self->key);
    self->key = g_strjoin(" ", "scan", self->source->settings->fingerprint,
                          query->root->index->name, all->spec->caller, NULL);
    g_autoptr(diag) problem = NULL;
    source_query asked = {.query = query, .is_scan = true};
    self->cursor =
        is_spared(self) ? NULL : self->source->backend->translate(self->source, &asked, &problem);
    if (!self->cursor)
        return;
    all->awaited++;
    self->cursor->deadline = all->deadline;
    self->cursor->caller = all->spec->caller;
    self->cursor->tasks = searcher_tasks(all->spec->searcher);
    self->cursor->is_queued = true;
    self->source->backend->scan(self->cursor, TERMS_ON_EACH_SIDE, TERMS_ON_EACH_SIDE, on_terms,
                                self);
}

static void on_terms(void *context, const batch *batch)
{
    catalogue_scan *self = context;
    correction_scans *all = self->all;
    bool has_failed = batch->problem;
    if (has_failed)
        spare(self);
    else if (batch->terms)
        correction_guesses_add_terms(all->guesses, self->number, batch->terms);
    self->source->backend->release(g_steal_pointer(&self->cursor));
    all->awaited--;
    self->number++;
    if (!has_failed)
        scan_next(self);
    if (all->awaited == 0)
        timer_start(all->timeout, 0);
}

/* A catalogue that has answered a scan is only slow, and one that has not seen it is only busy. */
static void finish(void *context)
{
    correction_scans *self = context;
    for (guint i = 0; i < self->catalogues->len; i++) {
        const catalogue_scan *each = self->catalogues->pdata[i];
        if (each->cursor && each->number == 0 && !cursor_is_queued(each->cursor))
            spare(each);
    }
    g_ptr_array_set_size(self->catalogues, 0);
    self->done(self->context);
}

static void free_scan(void *data)
{
    catalogue_scan *self = data;
    if (self->cursor) {
        self->source->backend->cancel(self->cursor);
        self->source->backend->release(self->cursor);
    }
    g_free(self->key);
    g_free(self);
}

correction_scans *correction_scans_begin(const correction_spec *spec, correction_guesses *guesses,
                                         loop_fn *done, void *context)
{
    correction_scans *self = g_new(correction_scans, 1);
    *self = (correction_scans){.spec = spec,
                               .guesses = guesses,
                               .catalogues = g_ptr_array_new_with_free_func(free_scan),
                               .timeout = timer_new(searcher_loop(spec->searcher), finish, self),
                               .done = done,
                               .context = context};
    /* Half of the time is left for the searches that follow. */
    milliseconds time = CLAMP((spec->deadline - now(self)) / 2, 0, TIME_FOR_SCANS);
    self->deadline = now(self) + time;
    for (guint i = 0; i < spec->sources->len && time > 0; i++) {
        source *each = spec->sources->pdata[i];
        if (!each->backend->is_catalogue || !each->backend->scan)
            continue;
        catalogue_scan *scan = g_new(catalogue_scan, 1);
        *scan = (catalogue_scan){.all = self, .source = each};
        g_ptr_array_add(self->catalogues, scan);
        scan_next(scan);
    }
    timer_start(self->timeout, self->awaited > 0 ? time : 0);
    return self;
}

void correction_scans_free(correction_scans *scans)
{
    g_ptr_array_unref(scans->catalogues);
    timer_free(scans->timeout);
    g_free(scans);
}
