#include "gateway/search/faceted_search.h"

typedef struct faceted_search faceted_search;

/* One store's counting, while it is under way. */
typedef struct {
    faceted_search *search;
    cursor *cursor;
    timer *timeout;
    incoming_reply memory;
    guint report; /* Its place among the page's reports. */
} store_count;

struct faceted_search {
    pending_search pending;
    faceted_search_spec spec;
    search_request request; /* Its query is not kept. */
    page_fn *done;
    void *context;

    pending_search *search; /* It is NULL once the page has come. */
    result_page *page;
    GPtrArray *counting; /* Its items are store_counts. */
};

static void free_count(void *data)
{
    store_count *self = data;
    self->cursor->source->backend->release(self->cursor);
    timer_free(self->timeout);
    incoming_forget(&self->memory);
    g_free(self);
}

static void cancel_count(void *data, void *unused)
{
    (void)unused;
    cursor *cursor = ((store_count *)data)->cursor;
    cursor->source->backend->cancel(cursor);
}

static void free_search(faceted_search *self)
{
    g_ptr_array_unref(self->counting);
    g_ptr_array_unref(self->spec.breakers);
    g_clear_pointer(&self->page, result_page_free);
    g_free((char *)self->request.caller);
    g_free(self);
}

static void finish(faceted_search *self, const result_page *page)
{
    self->done(self->context, page);
    free_search(self);
}

/* A catalogue narrows by the values in its own fields, which may not be those in its records. */
static void note_own_facets(const store_count *count, facet_set lacking)
{
    source_report *report = count->search->page->reports->pdata[count->report];
    if (count->cursor->source->backend->is_catalogue)
        report->own_facets = (facet_bit(FACET_SOURCE) - 1) & ~lacking;
}

static void end_count(store_count *count)
{
    faceted_search *self = count->search;
    g_ptr_array_remove(self->counting, count);
    if (self->counting->len == 0)
        finish(self, self->page);
}

/* Where duplicates are merged, two stores may have counted the same hits, so only the greater of
 * their counts is sure. */
static void on_counted(void *context, const batch *counted)
{
    store_count *count = context;
    result_page *page = count->search->page;
    bool adds_up = !count->search->request.database->matches;
    if (!counted->problem) {
        note_own_facets(count, counted->facets->lacking);
        const char *name = count->cursor->source->settings->name;
        page->store_facets = page->store_facets ? page->store_facets : facet_counts_new();
        facet_counts_merge(page->store_facets, counted->facets, adds_up);
        facet_counts_value(page->store_facets, FACET_SOURCE, name, name)->count = counted->hits;
        page->store_hits =
            adds_up ? page->store_hits + counted->hits : MAX(page->store_hits, counted->hits);
    }
    end_count(count);
}

static void give_up(void *context)
{
    cancel_count(context, NULL);
    end_count(context);
}

/* Unlike a reply, the counts have no limit of their own, so they may not exceed this one even
 * alone. */
static void on_size(void *context, size_t bytes)
{
    store_count *count = context;
    incoming_replies *incoming = count->search->spec.incoming;
    if (bytes > incoming->limits->buffer_memory)
        give_up(count);
    else
        incoming_count(incoming, &count->memory, count->cursor->caller, bytes);
}

static void begin_count(faceted_search *self, guint report, const cursor *listed,
                        const cql_query *query)
{
    source *store = breaker_source(self->spec.breakers->pdata[report]);
    source_query asked = {.query = query,
                          .is_among_books = database_has_books_beside(self->request.database),
                          .facets = self->request.facets,
                          .listed = listed};
    g_autoptr(diag) problem = NULL;
    cursor *cursor = store->backend->translate(store, &asked, &problem);
    if (!cursor)
        return;
    store_count *count = g_new(store_count, 1);
    *count = (store_count){self,
                           cursor,
                           timer_new(self->spec.loop, give_up, count),
                           {.give_up = give_up, .context = count},
                           report};
    g_ptr_array_add(self->counting, count);
    milliseconds timeout = store->settings->timeout;
    timeout = self->request.timeout > 0 ? MIN(timeout, self->request.timeout) : timeout;
    timer_start(count->timeout, timeout);
    cursor->deadline = loop_now(self->spec.loop) + timeout;
    cursor->caller = self->request.caller;
    cursor->tasks = self->spec.tasks;
    cursor->on_size = on_size;
    store->backend->fetch(cursor, 1, 0, on_counted, count);
}

static bool has_only_one_with_hits(const result_page *page)
{
    guint count = 0;
    for (guint i = 0; i < page->reports->len; i++)
        count += ((const source_report *)page->reports->pdata[i])->hits > 0;
    return count == 1;
}

static void begin_counts(faceted_search *self, const result_page *page)
{
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse_again(page->set.query, self->spec.options, &problem);
    for (guint i = 0; query && i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        const backend *kind = breaker_source(self->spec.breakers->pdata[i])->backend;
        bool is_alone =
            report->cursor && report->cursor->counts_every_facet && has_only_one_with_hits(page);
        bool is_needed = kind->is_catalogue || is_alone || page->sample->len < page->hit_total;
        if (kind->counts_facets && is_needed && report->state == SOURCE_OK && report->hits > 0)
            begin_count(self, i, report->cursor, query);
    }
}

static void on_page(void *context, const result_page *page)
{
    faceted_search *self = context;
    self->search = NULL;
    if (page->problems->len == 0)
        begin_counts(self, page);
    if (self->counting->len == 0) {
        finish(self, page);
        return;
    }
    self->page = result_page_copy(page);
    for (guint i = 0; i < self->counting->len; i++)
        note_own_facets(self->counting->pdata[i], 0);
}

static void cancel(pending_search *pending)
{
    faceted_search *self = (faceted_search *)pending;
    if (self->search)
        self->search->cancel(self->search);
    g_ptr_array_foreach(self->counting, cancel_count, NULL);
    free_search(self);
}

static search_progress progress_of(const pending_search *pending, size_t most)
{
    const faceted_search *self = (const faceted_search *)pending;
    return self->search ? self->search->progress(self->search, most) : search_progress_new();
}

pending_search *faceted_search_begin(const faceted_search_spec *spec, const search_request *request,
                                     page_fn *done, void *context, diag **problem)
{
    faceted_search *self = g_new(faceted_search, 1);
    *self = (faceted_search){.pending = {cancel, progress_of},
                             .spec = *spec,
                             .request = *request,
                             .done = done,
                             .context = context,
                             .counting = g_ptr_array_new_with_free_func(free_count)};
    self->request.caller = g_strdup(request->caller);
    self->search = spec->search(spec->searcher, request, on_page, self, problem);
    if (self->search)
        return &self->pending;
    free_search(self);
    return NULL;
}
