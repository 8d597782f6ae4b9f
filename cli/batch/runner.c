#include "cli/batch/runner.h"

#include "cli/batch/lookup.h"

#define CALLER ""

/* docs/batch.md states the first. Rows that are done wait for a slow one, up to MOST_AHEAD. */
enum { MOST_TESTED = 200, MOST_AHEAD = 256, PAUSE = 250, SET_LIFETIME = 50 };

typedef struct {
    const batch_spec *spec;
    loop *loop;
    number_trials *trials;
    GQueue rows; /* Of row_lookup, in the order of the file. */
    size_t unfinished;
    timer *turn;
    bool has_read_all;
    bool has_stopped;
} runner;

typedef struct {
    runner *runner;
    arena *arena;
    list_row row;
    row_answer answer;
    cql_query *query;
    const database_settings *database; /* That of the present try. */
    pending_search *pending;           /* or NULL */
    timer *pause;
    size_t tries;
    size_t counted_tries;
    bool has_dropped_author;
    bool is_done;
} row_lookup;

void batch_adjust_config(config *settings)
{
    /* No list is read a second time, and no reader waits for the search for holders. */
    settings->limits.result_idle = SET_LIFETIME;
    settings->limits.page_size = MAX(settings->limits.page_size, MOST_TESTED);
    settings->linking.timeout = 0;
}

/* ---- One row ---- */

static void finish_row(row_lookup *self)
{
    self->is_done = true;
    self->runner->unfinished--;
    timer_start_after_poll(self->runner->turn);
}

static void on_holders(void *context, const result_page *one)
{
    row_lookup *self = context;
    self->pending = NULL;
    row_answer_read_holders(&self->answer, one);
    finish_row(self);
}

static void note_sources_left_out(row_lookup *self)
{
    const GPtrArray *all = self->runner->spec->database->sources;
    for (guint i = 0; i < all->len; i++)
        if (!g_ptr_array_find(self->database->sources, all->pdata[i], NULL))
            row_answer_add_missing(&self->answer, all->pdata[i],
                                   "skipped, since it has timed out for one row after another");
}

static void begin_row(row_lookup *self);

/* A catalogue may write the name in another way, so it is also asked for the title alone. */
static void search_without_author(row_lookup *self)
{
    self->row.wanted.author = NULL;
    self->has_dropped_author = true;
    self->tries = self->counted_tries = 0;
    g_clear_pointer(&self->query, cql_query_unref);
    row_answer_clear(&self->answer);
    begin_row(self);
}

static void on_page(void *context, const result_page *page)
{
    row_lookup *self = context;
    const batch_spec *spec = self->runner->spec;
    self->pending = NULL;
    if (outages_note(spec->outages, page, self->tries, self->counted_tries) ||
        number_trials_begin(self->runner->trials, &self->row.wanted, page)) {
        timer_start(self->pause, PAUSE);
        return;
    }
    note_sources_left_out(self);
    row_answer_read(&self->answer, &self->row.wanted, page, self->runner->trials);
    if (!self->answer.best && self->row.wanted.author) {
        search_without_author(self);
        return;
    }
    if (self->answer.best && self->has_dropped_author)
        row_answer_doubt_author(&self->answer);
    if (!self->answer.best || sought_is_identifier(&self->row.wanted) || !self->database->matches) {
        finish_row(self);
        return;
    }
    /* A source may have the best hit without having found it for this query. */
    holder_search_spec others = {spec->searcher, searcher_config(spec->searcher), self->database,
                                 .caller = CALLER};
    self->pending = holder_search_begin(&others, page, on_holders, self);
}

static void refuse_row(row_lookup *self, const diag *problem)
{
    row_answer_refuse(&self->answer, arena_take(self->arena, diag_message(problem)));
    finish_row(self);
}

static void search_for_row(void *context)
{
    row_lookup *self = context;
    const batch_spec *spec = self->runner->spec;
    if (outages_must_pause(spec->outages) || number_trials_are_running(self->runner->trials)) {
        timer_start(self->pause, PAUSE);
        return;
    }
    bool is_identifier = sought_is_identifier(&self->row.wanted);
    self->tries++;
    self->counted_tries += !outages_is_awaiting(spec->outages);
    self->database = outages_database(spec->outages, is_identifier);
    if (self->database->sources->len == 0) {
        g_auto(result_page) nothing = result_page_new(1);
        on_page(self, &nothing);
        return;
    }
    search_request asked = {.database = self->database,
                            .query = self->query,
                            .start = 1,
                            .count = is_identifier ? MOST_TESTED : 1,
                            .caller = CALLER,
                            .has_lifetime = true};
    g_autoptr(diag) problem = NULL;
    self->pending = searcher_search(spec->searcher, &asked, on_page, self, &problem);
    if (!self->pending)
        refuse_row(self, problem);
}

static void begin_row(row_lookup *self)
{
    const config *settings = searcher_config(self->runner->spec->searcher);
    if (self->row.wanted.fault) {
        row_answer_refuse(&self->answer, self->row.wanted.fault);
        finish_row(self);
        return;
    }
    g_autoptr(diag) problem = NULL;
    self->query =
        cql_parse(sought_query(self->arena, &self->row.wanted, settings), &settings->cql, &problem);
    if (self->query)
        search_for_row(self);
    else
        refuse_row(self, problem);
}

static void free_row(void *item)
{
    row_lookup *self = item;
    if (self->pending)
        self->pending->cancel(self->pending);
    timer_free(self->pause);
    g_clear_pointer(&self->query, cql_query_unref);
    row_answer_clear(&self->answer);
    arena_free(self->arena);
}

/* ---- All rows ---- */

static bool begin_next_row(runner *self)
{
    arena *memory = arena_new();
    row_lookup *next = arena_array(memory, row_lookup, 1);
    *next = (row_lookup){self, memory, .answer.arena = memory,
                         .pause = timer_new(self->loop, search_for_row, next)};
    if (!list_file_next(self->spec->list, memory, &next->row)) {
        free_row(next);
        return false;
    }
    g_queue_push_tail(&self->rows, next);
    self->unfinished++;
    begin_row(next);
    return true;
}

static void hand_over_rows(runner *self)
{
    for (row_lookup *first;
         !self->has_stopped && (first = g_queue_peek_head(&self->rows)) && first->is_done;) {
        self->has_stopped = !self->spec->take(self->spec->context, &first->row, &first->answer);
        free_row(g_queue_pop_head(&self->rows));
    }
}

static void take_turn(void *context)
{
    runner *self = context;
    hand_over_rows(self);
    while (!self->has_stopped && !self->has_read_all && self->rows.length < MOST_AHEAD &&
           self->unfinished < outages_searches_allowed(self->spec->outages))
        self->has_read_all = !begin_next_row(self);
    if (self->has_stopped || (self->has_read_all && self->rows.length == 0))
        loop_stop(self->loop);
}

bool batch_run(const batch_spec *spec)
{
    runner self = {spec, .loop = searcher_loop(spec->searcher),
                   .trials = number_trials_new(spec->searcher)};
    self.turn = timer_new(self.loop, take_turn, &self);
    timer_start_after_poll(self.turn);
    loop_run(self.loop);
    bool is_whole = !self.has_stopped && self.has_read_all && self.rows.length == 0;
    g_queue_clear_full(&self.rows, free_row);
    number_trials_free(self.trials);
    timer_free(self.turn);
    return is_whole;
}
