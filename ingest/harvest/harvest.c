#include "ingest/harvest/harvest.h"

#include "backends/sql/address.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/secret.h"
#include "base/timestamp.h"
#include "gateway/config/credentials.h"
#include "ingest/harvest/loss.h"
#include "ingest/harvest/move.h"
#include "ingest/progress.h"
#include "store/store.h"

#include <string.h>
#include <unistd.h>

enum {
    MOST_RESTARTS = 3,
    MOST_EMPTY_PAGES = 1000,
    SECONDS_BETWEEN_REPORTS = 30,
    DAYS_BETWEEN_FULL = 7
};

typedef struct {
    const harvest_order *order;
    arena *arena;
    store_writer *writer;
    origin *origin;
    harvest_state state;
    char *token; /* what state.token points to */
    intake intake;
    loss_verdict loss;

    GHashTable *digests; /* of the pages since the list began */
    size_t pages;
    size_t empty_pages; /* in a row */
    size_t restarts;
    bool keeps_token; /* the repository moves on by itself, whatever becomes of its reply */
    intake_tally tally;
    progress bar;
    gint64 reported;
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
    g_hash_table_remove_all(self->digests);
}

static bool is_full_due(const harvester *self)
{
    milliseconds every = self->order->settings->full_every;
    gint64 age = timestamp_now() - self->state.last_full;
    /* A copy that was left out is wanted after all if the other place drops the record, and
     * records that were absent may come back with their old datestamps. */
    bool needs_full = self->origin->deletions == DELETIONS_UNTOLD || self->state.has_copies ||
                      loss_is_recent(&self->state);
    return self->origin->deletions == DELETIONS_BY_FULL ||
           (every >= 0 ? age * 1000 >= every
                       : needs_full && age >= DAYS_BETWEEN_FULL * SECONDS_IN_DAY);
}

static void begin_or_resume(harvester *self)
{
    harvest_state *state = &self->state;
    const origin *from = self->origin;
    bool is_other = g_strcmp0(state->selection, from->selection) != 0;
    state->filled = is_other && state->filled ? -1 : state->filled;
    state->base_url = from->base_url;
    state->selection = from->selection;
    state->since = is_other ? 0 : state->since;
    set_token(self, state->token);
    if (state->is_running && !is_other && (state->is_full || !self->order->is_full))
        return;
    state->run++;
    state->is_running = true;
    state->is_full = self->order->is_full || !state->since || is_full_due(self);
    state->is_doubtful = state->is_short = state->started = state->part = 0;
    begin_list(self);
}

static void read_on(const harvester *self, page_reader *reader, size_t part, const char *token)
{
    page_reader_start(reader,
                      (harvest_position){part, self->state.is_full ? 0 : self->state.since, token});
}

/* A token may stay the same while the list moves on, or change while it does not. */
static bool check_progress(harvester *self, const harvest_page *page, GError **error)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < page->entries->len; i++) {
        const harvest_entry *each = &g_array_index(page->entries, harvest_entry, i);
        const char *line =
            arena_printf(page->arena, "%s %s\n", each->identifier ? each->identifier : "",
                         each->stamp ? each->stamp : "");
        g_checksum_update(sum, (const guchar *)line, -1);
    }
    self->empty_pages = page->entries->len > 0 ? 0 : self->empty_pages + 1;
    bool is_new =
        !page->token ||
        g_hash_table_add(self->digests, g_strdup(page->entries->len > 0 ? g_checksum_get_string(sum)
                                                                        : page->token));
    return (is_new && self->empty_pages < MOST_EMPTY_PAGES) ||
           error_fail(
               error,
               "its resumption token gives the same page again, so the list would never end");
}

/* A list that has become empty, or falls well short of the size that it announced, may be a
 * fault's. */
static void end_list(harvester *self, const harvest_page *page)
{
    harvest_state *state = &self->state;
    gint64 bit = (gint64)1 << MIN(state->part, 62);
    state->is_doubtful |= state->kept == 0 ? state->filled & bit : 0;
    state->filled |= state->kept > 0 ? bit : 0;
    if (page->is_cut || state->received * 10 < state->announced * 9) {
        state->is_short = true;
        progress_hide(&self->bar);
        log_line("%s: its list ends early, after %" G_GINT64_FORMAT
                 " records; nothing is deleted for being absent, and the next harvest asks for the "
                 "same again",
                 self->order->settings->label, state->received);
    }
    state->part++;
    begin_list(self);
}

static bool end_run(harvester *self, GError **error)
{
    harvest_state *state = &self->state;
    if (!state->filled && self->tally.skipped > 0)
        return error_fail(error, "none of its records can be read");
    bool sweeps = state->is_full && !state->is_short && !self->origin->is_window;
    if (sweeps && !loss_apply(&self->intake, self->arena, &self->loss, error))
        return false;
    state->is_running = false;
    state->reported_left = 0;
    /* With no date to start from, the next run is a full one, and sees if the records are back. */
    state->since = self->loss.is_unusual ? 0 : state->is_short ? state->since : state->started;
    if (self->loss.refusal)
        return true;
    state->last_success = timestamp_now();
    state->last_full = sweeps ? state->last_success : state->last_full;
    state->failure = NULL;
    return true;
}

static bool store_page(harvester *self, const harvest_page *page, gint64 asked_at, GError **error)
{
    harvest_state *state = &self->state;
    if (!store_writer_begin(self->writer, error) ||
        (state->is_full && !move_detect(&self->intake, page, NULL, error)) ||
        !move_check_successors(&self->intake, page, error) ||
        !intake_page(&self->intake, page, error))
        return false;
    state->started = state->started ? state->started : page->date > 0 ? page->date : asked_at;
    set_token(self, page->token);
    if (!page->token)
        end_list(self, page);
    return ((size_t)state->part < self->origin->parts || end_run(self, error)) &&
           harvest_state_save(self->writer->db, state, error) &&
           store_writer_commit(self->writer, error);
}

static void show_progress(harvester *self)
{
    size_t announced = self->state.announced;
    size_t done = self->state.received;
    if (self->order->shows_bar)
        progress_show(&self->bar, MIN(done, announced), announced, done);
    if (self->bar.drawn_at || timestamp_now() - self->reported < SECONDS_BETWEEN_REPORTS)
        return;
    self->reported = timestamp_now();
    log_line(announced ? "%s: %zu records of %zu" : "%s: %zu records", self->order->settings->label,
             done, announced);
}

/* Not every repository says badResumptionToken to one that an earlier harvest has left. */
static bool may_restart(harvester *self, const harvest_page *page)
{
    return self->token && (page->is_expired || self->pages == 0) && !*self->order->cancelled &&
           self->restarts++ < MOST_RESTARTS;
}

/* Where the token never changes, a reply that was lost is a page that is lost. */
static void check_for_gap(harvester *self, harvest_page *page, GError **error)
{
    self->keeps_token |= self->token && g_strcmp0(self->token, page->token) == 0;
    if (!self->keeps_token || !self->token || (!page->was_retried && self->pages > 0))
        return;
    page->is_expired = true;
    error_set(error, "its token does not say where to go on");
}

static bool take_pages(harvester *self, GError **error)
{
    gint64 asked_at = timestamp_now();
    g_auto(page_reader) reader = {.origin = self->origin};
    read_on(self, &reader, self->state.part, self->token);
    while (self->state.is_running) {
        g_autoptr(GError) fault = NULL;
        g_autoptr(harvest_page) page = page_reader_take(&reader, &fault);
        if (!fault)
            check_for_gap(self, page, &fault);
        if (fault && may_restart(self, page)) {
            progress_hide(&self->bar);
            log_line("%s: page %zu: %s; the list is read again from its start",
                     self->order->settings->label, self->pages + 1, fault->message);
            begin_list(self);
            read_on(self, &reader, self->state.part, NULL);
            continue;
        }
        self->pages++;
        if (fault) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
        if (!check_progress(self, page, error))
            return false;
        size_t next_part = self->state.part + !page->token;
        if (next_part < self->origin->parts)
            read_on(self, &reader, next_part, page->token);
        if (!store_page(self, page, asked_at, error))
            return false;
        show_progress(self);
    }
    return true;
}

static store_writer *open_store(const harvest_order *order, arena *arena, harvest_state *state,
                                GError **error)
{
    g_autoptr(store_writer) writer =
        store_writer_open(sql_address_of(order->store, DB_WRITE_STORE),
                          (db_limit){.cancelled = order->cancelled}, error);
    return writer && harvest_columns_add(writer->db, error) &&
                   harvest_state_read(writer->db, arena, order->settings->key, state, error)
               ? g_steal_pointer(&writer)
               : NULL;
}

/* The store may hold the records of both addresses, if the config once listed both. Only a full
 * run shows which of those that are taken over have gone since. */
static bool prepare_run(harvester *self, GError **error)
{
    self->intake = (intake){.order = self->order,
                            .origin = self->origin,
                            .writer = self->writer,
                            .state = &self->state,
                            .tally = &self->tally,
                            .bar = &self->bar};
    if (!store_writer_begin(self->writer, error) ||
        !intake_start(&self->intake, self->arena, error))
        return false;
    bool has_moved = false;
    if (!move_detect(&self->intake, NULL, &has_moved, error))
        return false;
    if (has_moved)
        self->state.since = self->state.is_running = 0;
    return harvest_state_save(self->writer->db, &self->state, error) &&
           store_writer_commit(self->writer, error);
}

static bool harvest(harvester *self, GError **error)
{
    const harvest_order *order = self->order;
    self->writer = open_store(order, self->arena, &self->state, error);
    if (!self->writer)
        return false;
    self->state.was_restricted |= order->store->is_restricted;
    self->state.has_credentials |= harvest_has_credentials(order->settings);
    if (!harvest_state_save(self->writer->db, &self->state, error) ||
        !store_writer_commit(self->writer, error))
        return false;
    origin_options options = {self->arena, order->settings, self->state.selection,
                              order->store->max_record, order->cancelled};
    self->origin = (order->settings->table ? origin_in_table : origin_on_web)(&options, error);
    if (!self->origin || !prepare_run(self, error))
        return false;
    begin_or_resume(self);
    if (!take_pages(self, error)) {
        g_prefix_error(error, "page %zu: ", self->pages);
        return false;
    }
    if (!store_writer_settle(self->writer, error))
        return false;
    if (self->loss.refusal)
        g_set_error_literal(error, SRUGATE_ERROR, ERROR_UNUSUAL_LOSS, self->loss.refusal);
    return !self->loss.refusal;
}

static void note_failure(const harvest_order *order, const char *message)
{
    g_autoptr(arena) scratch = arena_new();
    harvest_state state;
    g_autoptr(store_writer) writer = open_store(order, scratch, &state, NULL);
    state.failure = arena_take(scratch, g_utf8_make_valid(message, -1));
    state.last_failure = timestamp_now();
    if (writer && harvest_state_save(writer->db, &state, NULL) && store_writer_commit(writer, NULL))
        store_writer_settle(writer, NULL);
}

static char *run_claimed(const harvest_order *order, GError **error)
{
    g_autoptr(arena) memory = arena_new();
    g_autoptr(GHashTable) digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    harvester self = {.order = order,
                      .arena = memory,
                      .digests = digests,
                      .bar.label = order->store->name,
                      .reported = timestamp_now()};
    bool has_worked = harvest(&self, error);
    progress_hide(&self.bar);
    if (self.origin)
        self.origin->close(self.origin);
    bool had_store = self.writer;
    bool has_same_store = had_store && !store_writer_is_replaced(self.writer);
    g_clear_pointer(&self.writer, store_writer_free);
    g_free(self.token);
    g_clear_pointer(&self.intake.others, g_array_unref);
    if (!has_worked)
        secret_hide(&(*error)->message,
                    (order->settings->table ? order->settings->table : order->store)->secrets,
                    NULL);
    if (!has_worked && has_same_store && !*order->cancelled)
        note_failure(order, (*error)->message);
    if (!has_worked)
        g_prefix_error(error, "%s: ", had_store ? order->settings->label : "the store");
    return has_worked ? intake_describe(&self.tally) : NULL;
}

char *harvest_run(const harvest_order *order, GError **error)
{
    db_address address = sql_address_of(order->store, DB_WRITE_STORE);
    db_limit limit = db_limit_in(order->store->timeout, order->cancelled);
    g_autoptr(db) holder = db_open(&address, limit, error);
    int file = -1;
    bool is_claimed =
        holder && store_engine_of(holder)->claim(holder, address.url,
                                                 g_str_hash(order->settings->key), &file, error);
    /* SQLite could not put its journal away while a second connection was open. */
    if (file >= 0)
        g_clear_pointer(&holder, db_close);
    char *summary = is_claimed ? run_claimed(order, error) : NULL;
    if (file >= 0)
        close(file);
    if (!is_claimed)
        g_prefix_error(
            error, "%s: ", (*error)->code == ERROR_CLAIMED ? order->settings->label : "the store");
    return summary;
}
