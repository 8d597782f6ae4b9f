#include "gateway/search/page_series.h"

#include "gateway/search/corrections/corrected_search.h"
#include "gateway/search/sets/set_cache.h"

/* The first page has this many hits. Later pages are sized to take 1/64 of `result-memory`. */
enum { FIRST_PAGE = 100, PAGE_MEMORY_DIVISOR = 64 };

struct page_series {
    searcher *searcher;
    search_request asked;  /* only its caller, range and grouping are kept */
    bool is_reading_ahead; /* to find duplicates; these pages are not handed over */
    bool is_rerun;
    bool is_new_search;         /* until a page has been handed over */
    page_correction correction; /* that of the first page; it owns its texts */
    size_t next;                /* the position at which the next page starts */
    size_t left;                /* how many more are wanted; 0 once there are none */
    size_t page_size;
    pending_search *pending;
    set_hold *hold;
    task *failing; /* it will report that the set has been lost; or NULL */
    page_fn *done;
    void *context;
};

static void on_page(void *context, const result_page *page)
{
    page_series *self = context;
    size_t count = page->hits->len;
    self->pending = NULL;
    self->next += count;
    self->left = page->problems->len > 0 || self->next > page->total ? 0 : self->left - count;
    size_t room = searcher_config(self->searcher)->limits.result_memory / PAGE_MEMORY_DIVISOR;
    self->page_size = MAX(room * count / (result_page_memory(page) + 1), 1);
    if (self->left > 0 && !self->hold) {
        self->hold = set_cache_hold(searcher_sets(self->searcher), page->set.id);
        self->is_reading_ahead = !page->has_all_holders;
    }
    self->asked.group = page->works->len > 0 ? GROUP_WORKS : self->asked.group;
    self->is_rerun |= page->set.rerun;
    self->is_new_search |= page->set.is_new_search;
    if (page->correction.changes)
        self->correction =
            (page_correction){g_strdup(page->correction.changes), g_strdup(page->correction.query),
                              page->correction.is_applied};

    if (!self->is_reading_ahead || page->problems->len > 0) {
        result_page labelled = *page;
        labelled.set.rerun = self->is_rerun;
        labelled.set.is_new_search = self->is_new_search;
        self->is_new_search = false;
        labelled.correction = self->correction;
        self->done(self->context, &labelled);
        return;
    }
    if (self->left == 0) {
        self->is_reading_ahead = false;
        self->next = self->asked.start;
        self->left = self->asked.count;
    }
    page_series_continue(self);
}

page_series *page_series_begin(searcher *searcher, const search_request *request, page_fn *done,
                               void *context, diag **problem)
{
    page_series *self = g_new(page_series, 1);
    *self = (page_series){.searcher = searcher,
                          .asked = {.caller = g_strdup(request->caller),
                                    .start = request->start,
                                    .count = request->count,
                                    .group = request->group,
                                    .work = request->work,
                                    .with_editions = request->with_editions},
                          .next = request->start,
                          .left = request->count,
                          .done = done,
                          .context = context};
    search_request first = *request;
    first.count = MIN(request->count, FIRST_PAGE);
    self->pending = corrected_search_begin(searcher, &first, on_page, self, problem);
    if (!self->pending)
        g_clear_pointer(&self, page_series_free);
    return self;
}

bool page_series_has_more(const page_series *series)
{
    return series->left > 0;
}

static void report_lost_set(void *context)
{
    page_series *self = context;
    self->failing = NULL;
    g_auto(result_page) failure = result_page_new(self->next);
    g_ptr_array_add(failure.problems,
                    diag_new(DIAG_NO_RESULT_SET, NULL,
                             "the list had to make room for others (limits: result-memory)"));
    on_page(self, &failure);
}

void page_series_continue(page_series *series)
{
    search_request asked = series->asked;
    asked.start = series->next;
    asked.count = MIN(series->left, series->page_size);
    series->pending = set_hold_read(series->hold, &asked, on_page, series);
    if (!series->pending)
        series->failing =
            task_start(searcher_tasks(series->searcher),
                       &(task_spec){asked.caller, .done = report_lost_set, .context = series});
}

void page_series_free(page_series *series)
{
    if (series->pending)
        series->pending->cancel(series->pending);
    g_clear_pointer(&series->failing, task_cancel);
    g_clear_pointer(&series->hold, set_hold_release);
    g_free((char *)series->correction.changes);
    g_free((char *)series->correction.query);
    g_free((char *)series->asked.caller);
    g_free(series);
}
