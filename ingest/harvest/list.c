/* A run stores the pages that page_reader.c brings, several in each transaction. For each page,
 * move.c first looks for signs that the origin is a known one under a new address, and
 * page_writer.c then stores the records. At the end of a full run, loss.c deletes those that were
 * not listed. */
#include "ingest/harvest/list.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/timestamp.h"
#include "ingest/harvest/loss.h"
#include "ingest/harvest/move.h"
#include "ingest/harvest/pace.h"
#include "ingest/harvest/page_reader.h"
#include "ingest/harvest/page_writer.h"

#include <string.h>

enum { SECONDS_BETWEEN_REPORTS = 30, DAYS_BETWEEN_FULL = 7 };

typedef struct {
    const harvest_request *request;
    arena *arena;
    store *store;
    origin *origin;
    harvest_state state;
    char *token; /* It owns the text that `state.token` points to. */
    harvest_context context;
    loss_decision loss;

    gint64 asked_at; /* When the first page was asked for. */
    size_t pages;    /* How many have been taken from the reader. */
    harvest_pace pace;
    harvest_counts counts;
    progress *bar;
    gint64 reported; /* When progress was last logged. */
} harvester;

static void set_token(harvester *self, const char *token)
{
    char *copy = g_strdup(token);
    g_free(self->token);
    self->state.token = self->token = copy;
}

static void begin_list(harvester *self)
{
    set_token(self, NULL);
    self->state.announced = self->state.received = self->state.kept = 0;
}

static bool is_full_due(const harvester *self)
{
    milliseconds every = self->request->settings->full_every;
    gint64 age = timestamp_now() - self->state.last_full;
    /* Three things show only in a full run: deletions that are not reported; a copy that was left
     * out, but is needed now that the other origin has dropped it; and absent records that have
     * come back with their old datestamps. */
    bool needs_full = self->origin->deletions == DELETIONS_NOT_REPORTED || self->state.has_copies ||
                      loss_is_recent(&self->state);
    return self->origin->deletions == DELETIONS_BY_ABSENCE ||
           (every >= 0 ? age * 1000 >= every
                       : needs_full && age >= DAYS_BETWEEN_FULL * SECONDS_IN_DAY);
}

/* A selection is a format, and then any sets. */
static const char *sets_in(const char *selection)
{
    return selection ? strchr(selection, ' ') : NULL;
}

/* An unfinished run is resumed, unless the selection has changed, or a full run is asked for and
 * this one is not. After a change of sets the parts are no longer the same, so if any had
 * records, all count as having had them. */
static void begin_or_resume(harvester *self)
{
    harvest_state *state = &self->state;
    const origin *from = self->origin;
    bool has_new_selection = g_strcmp0(state->selection, from->selection) != 0;
    bool has_new_sets = g_strcmp0(sets_in(state->selection), sets_in(from->selection)) != 0;
    state->filled = has_new_sets && state->filled ? -1 : state->filled;
    state->compared = from->compared ? from->compared : state->compared;
    state->base_url = from->base_url;
    state->selection = from->selection;
    state->since = has_new_selection ? 0 : state->since;
    set_token(self, state->token);
    if (state->is_running && !has_new_selection && (state->is_full || !self->request->is_full))
        return;
    state->run++;
    state->is_running = true;
    state->is_full = self->request->is_full || !state->since || is_full_due(self);
    state->is_doubtful = state->is_short = state->started = state->part = 0;
    begin_list(self);
}

/* Notes if the part has become empty, or has less than nine tenths of the records that it
 * announced. Either may be a fault of the origin, so its absent records are not simply deleted. */
static void end_list(harvester *self, const harvest_page *page)
{
    harvest_state *state = &self->state;
    gint64 bit = (gint64)1 << MIN(state->part, 62);
    state->is_doubtful |= state->kept == 0 ? state->filled & bit : 0;
    state->filled |= state->kept > 0 ? bit : 0;
    if (page->is_cut || state->received * 10 < state->announced * 9) {
        state->is_short = true;
        progress_hide(self->bar);
        log_line("%s: its list ends early, after %" G_GINT64_FORMAT
                 " records; nothing is deleted for being absent, and the next harvest asks for the "
                 "same again",
                 self->request->settings->label, state->received);
    }
    state->part++;
    begin_list(self);
}

/* If the absent records have been kept, the run ends but does not count as a success. */
static bool end_run(harvester *self, GError **error)
{
    harvest_state *state = &self->state;
    if (!state->filled && self->counts.skipped > 0)
        return error_fail(error, "none of its records can be read");
    bool has_seen_all = state->is_full && !state->is_short && !self->origin->shows_only_latest;
    if (has_seen_all && !loss_apply(&self->context, self->arena, &self->loss, error))
        return false;
    bool may_be_moving;
    if (!move_may_be_unfinished(&self->context, &may_be_moving, error))
        return false;
    state->is_running = false;
    state->reported_left = 0;
    state->lost_since = may_be_moving ? timestamp_now() : state->lost_since;
    /* With no date to start from, the next run is a full one. Only that finds records that come
     * back, or arrive at a new address, with their old datestamps. */
    if (self->loss.is_unusual || may_be_moving || !state->filled)
        state->since = 0;
    else if (!state->is_short)
        state->since = state->started;
    if (self->loss.refusal)
        return true;
    state->last_success = timestamp_now();
    state->last_full = has_seen_all ? state->last_success : state->last_full;
    state->failure = NULL;
    return true;
}

static void show_progress(harvester *self)
{
    size_t announced = self->state.announced;
    size_t done = self->state.received;
    if (self->request->shows_bar)
        progress_show(self->bar, MIN(done, announced), announced, done);
    if (self->bar->drawn_at || timestamp_now() - self->reported < SECONDS_BETWEEN_REPORTS)
        return;
    self->reported = timestamp_now();
    log_line(announced ? "%s: %zu records of %zu" : "%s: %zu records",
             self->request->settings->label, done, announced);
}

static bool store_page(harvester *self, const harvest_page *page, GError **error)
{
    harvest_state *state = &self->state;
    self->pages++;
    if (page->is_first)
        begin_list(self);
    if ((state->is_full && !move_detect(&self->context, page, NULL, error)) ||
        !move_check_successors(&self->context, page, error) ||
        !page_write(&self->context, page, error))
        return false;
    state->started = state->started ? state->started : page->date > 0 ? page->date : self->asked_at;
    set_token(self, page->is_unplaced ? NULL : page->token);
    if (!page->token)
        end_list(self, page);
    show_progress(self);
    return (size_t)state->part < self->origin->parts || end_run(self, error);
}

/* Stores pages that have come, and the position after them, in one transaction. That never waits
 * for the origin. */
static bool commit_pages(harvester *self, page_reader *reader, GError **error)
{
    g_usleep(self->pace.pause);
    if (!store_begin(self->store, error))
        return false;
    gint64 began = g_get_monotonic_time();
    GTimeSpan writing = 0;
    while (writing <= self->pace.writing) {
        g_autoptr(harvest_page) page = page_reader_take(reader);
        if (!page)
            break;
        if (!store_page(self, page, error))
            return false;
        writing = g_get_monotonic_time() - began;
    }
    if (!store_save_harvest(self->store, &self->state, error) || !store_commit(self->store, error))
        return false;
    self->pace = harvest_pace_after(writing, g_get_monotonic_time() - began - writing);
    return true;
}

static bool harvest_pages(harvester *self, GError **error)
{
    const harvest_state *state = &self->state;
    self->asked_at = timestamp_now();
    g_autoptr(page_reader) reader = page_reader_new(
        self->request, self->origin,
        (harvest_position){state->part, state->is_full ? 0 : state->since, state->token});
    while (state->is_running) {
        if (!page_reader_wait(reader, self->pace.gathering, error)) {
            g_prefix_error(error, "page %zu: ", self->pages + 1);
            return false;
        }
        if (!commit_pages(self, reader, error)) {
            g_prefix_error(error, "page %zu: ", MAX(self->pages, 1));
            return false;
        }
    }
    return true;
}

static bool list_other_harvests(harvester *self, GError **error)
{
    GArray *all = self->context.others = store_list_harvests(self->store, self->arena, error);
    for (guint i = 0; all && i < all->len; i++)
        if (g_array_index(all, harvest_state, i).id == self->state.id)
            g_array_remove_index(all, i);
    return all;
}

/* If the config once listed both an origin's old address and its new one, the store has the records
 * of both. The old ones are taken over here. Only a full run shows which of them have gone since,
 * so that is what follows. */
static bool prepare_run(harvester *self, GError **error)
{
    self->context = (harvest_context){.request = self->request,
                                      .origin = self->origin,
                                      .store = self->store,
                                      .state = &self->state,
                                      .counts = &self->counts,
                                      .bar = self->bar};
    if (!store_begin(self->store, error) || !list_other_harvests(self, error) ||
        !store_identity(self->store, &self->context.identity, error))
        return false;
    bool has_moved = false;
    if (!move_detect(&self->context, NULL, &has_moved, error))
        return false;
    if (has_moved)
        self->state.since = self->state.is_running = 0;
    return store_save_harvest(self->store, &self->state, error) && store_commit(self->store, error);
}

static bool harvest(harvester *self, GError **error)
{
    const harvest_request *request = self->request;
    origin_options options = {.arena = self->arena,
                              .settings = request->settings,
                              .selection = self->state.selection,
                              .compared = request->is_full ? NULL : self->state.compared,
                              .has_records = self->state.filled,
                              .max_record = request->source->max_record,
                              .cancelled = request->cancelled};
    self->origin =
        (request->settings->table ? origin_open_table : origin_open_url)(&options, error);
    if (!self->origin || !prepare_run(self, error))
        return false;
    begin_or_resume(self);
    return harvest_pages(self, error) && store_finish(self->store, error) &&
           (!self->loss.refusal ||
            error_fail_as(error, ERROR_UNUSUAL_LOSS, "%s", self->loss.refusal));
}

/* Gives a text such as "3 new, 1 changed, 0 unchanged, 2 deleted". */
static char *describe_counts(const harvest_counts *counts)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%zu new, %zu changed, %zu unchanged, %zu deleted",
                    counts->stored[STORED_NEW], counts->stored[STORED_REPLACED],
                    counts->stored[STORED_UNCHANGED], counts->deleted);
    if (counts->own > 0)
        g_string_append_printf(out, ", %zu of the store's own", counts->own);
    if (counts->copies > 0)
        g_string_append_printf(out, ", %zu known from elsewhere", counts->copies);
    if (counts->skipped > 0)
        g_string_append_printf(out, ", %zu skipped", counts->skipped);
    if (counts->repairs > 0)
        g_string_append_printf(out, "; %zu illegal character%s replaced", counts->repairs,
                               counts->repairs == 1 ? " or code" : "s or codes");
    return g_string_free(out, false);
}

char *list_harvest(const harvest_request *request, store *store, harvest_state *state,
                   progress *bar, GError **error)
{
    g_autoptr(arena) memory = arena_new();
    harvester self = {.request = request,
                      .arena = memory,
                      .store = store,
                      .state = *state,
                      .bar = bar,
                      .reported = timestamp_now()};
    bool has_worked = harvest(&self, error);
    if (self.origin)
        self.origin->close(self.origin);
    g_free(self.token);
    g_clear_pointer(&self.context.others, g_array_unref);
    return has_worked ? describe_counts(&self.counts) : NULL;
}
