#include "ingest/crawl/crawl.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/timestamp.h"
#include "ingest/crawl/crawled_document.h"
#include "ingest/crawl/frontier.h"
#include "ingest/crawl/robots_fetch.h"
#include "ingest/crawl/visit.h"
#include "store/crawling.h"

/* A batch ends at the first of these. */
enum { BATCH_ADDRESSES = 250, BATCH_BYTES = 8 << 20, BATCH_SECONDS = 2 };
enum { SECONDS_BETWEEN_REPORTS = 30 };

struct crawler {
    crawl_options options;
    crawl_context context;
    crawled_site records;
    frontier *frontier;
    gint64 robots_read; /* When robots.txt was last asked for. */
    gint64 reported;    /* When progress was last logged. */
};

static const char *const *list_subjects(arena *arena, const text_list *subjects)
{
    const char **all = arena_array(arena, const char *, subjects->count + 1);
    for (size_t i = 0; i < subjects->count; i++)
        all[i] = subjects->items[i];
    return all;
}

crawler *crawler_new(const crawl_options *options)
{
    const site_settings *site = options->settings->site;
    arena *arena = arena_new();
    crawler *self = g_new(crawler, 1);
    *self = (crawler){.options = *options,
                      .context = {.arena = arena,
                                  .site = site,
                                  .scope = scope_of(arena, site),
                                  .store = options->store,
                                  .state = options->state,
                                  .fetcher = site_fetcher_new(
                                      options->settings, options->admin_email, options->cancelled),
                                  .extractor = extraction_process_new(),
                                  .traps = traps_new(),
                                  .report = {.site = site->url, .bar = options->bar}},
                      .records = {options->state->id, list_subjects(arena, &site->subjects),
                                  &self->context.scope},
                      .frontier = frontier_new(&self->context),
                      .reported = timestamp_now()};
    return self;
}

void crawler_free(crawler *crawler)
{
    crawl_context *crawl = &crawler->context;
    frontier_free(crawler->frontier);
    traps_free(crawl->traps);
    extraction_process_free(crawl->extractor);
    site_fetcher_free(crawl->fetcher);
    g_clear_pointer(&crawl->robots, robots_free);
    g_clear_pointer(&crawl->archive, warc_writer_free);
    arena_free(crawl->arena);
    g_free(crawler);
}

/* The archive is written first, so that the store never knows of a copy that a kill could lose. */
static bool commit(crawler *self, GError **error)
{
    crawl_context *crawl = &self->context;
    crawl->state->not_before = crawl->fetcher->not_before;
    return (!crawl->archive || warc_writer_flush(crawl->archive, error)) &&
           store_save_harvest(crawl->store, crawl->state, error) &&
           store_commit(crawl->store, error);
}

/* ---- The beginning of a run ---- */

static void add_patterns(GString *out, const char *name, const text_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        g_string_append_printf(out, " %s=%s", name, patterns->items[i]);
}

/* Gives the settings that decide which addresses are fetched. */
static const char *describe_selection(arena *arena, const site_settings *site)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s depth=%zu size=%zu archive=%" G_GINT64_MODIFIER "x", site->url,
                    site->depth, site->document_size,
                    site->archive ? traps_hash(site->archive) : 0);
    add_patterns(out, "include", &site->include);
    add_patterns(out, "exclude", &site->exclude);
    return arena_take(arena, g_string_free(out, false));
}

bool crawl_had_archive(const harvest_state *state)
{
    const char *digest = state->selection ? strstr(state->selection, " archive=") : NULL;
    return digest && digest[strlen(" archive=")] != '0';
}

/* An unfinished run is resumed, unless the selection has changed, or a full run is asked for and
 * this one is not. */
static bool begin_or_resume(crawler *self, GError **error)
{
    crawl_context *crawl = &self->context;
    harvest_state *state = crawl->state;
    const char *selection = describe_selection(crawl->arena, crawl->site);
    if (state->is_running && g_strcmp0(state->selection, selection) == 0 &&
        (state->is_full || !self->options.is_full))
        return true;
    state->selection = selection;
    state->run++;
    state->is_running = true;
    state->is_full = self->options.is_full;
    state->started = timestamp_now();
    state->has_queued_unlinked = state->documents_found = state->requests = state->bytes_fetched =
        0;
    return store_clear_queue(crawl->store, state, error);
}

/* Nothing is saved of a run that cannot read robots.txt, apart from the wait that it was asked for.
 */
static bool save_wait(crawler *self)
{
    crawl_context *crawl = &self->context;
    harvest_state saved;
    if (!crawl->fetcher->not_before || !store_begin(crawl->store, NULL) ||
        !store_find_harvest(crawl->store, crawl->arena, crawl->state->key, &saved, NULL))
        return false;
    saved.not_before = crawl->fetcher->not_before;
    return store_save_harvest(crawl->store, &saved, NULL) && store_commit(crawl->store, NULL);
}

/* It is called in a transaction, which it commits, and leaves another open. */
static bool read_robots(crawler *self, GError **error)
{
    crawl_context *crawl = &self->context;
    g_autoptr(arena) scratch = arena_new();
    store_address robots = {.kind = ADDRESS_ROBOTS,
                            .address = arena_printf(scratch, "%s/robots.txt", crawl->scope.origin)};
    if (!store_find_address(crawl->store, scratch, crawl->state, &robots, error) ||
        !store_commit(crawl->store, error))
        return false;
    if (!robots_fetch(crawl, scratch, &robots, error)) {
        save_wait(self);
        return false;
    }
    self->robots_read = timestamp_now();
    return store_begin(crawl->store, error) &&
           store_queue_address(crawl->store, crawl->state, &robots, 1, error) &&
           store_save_address(crawl->store, crawl->state, &robots, error);
}

static bool open_archive(crawler *self, GError **error)
{
    crawl_context *crawl = &self->context;
    if (!crawl->site->archive)
        return true;
    crawl->archive = warc_writer_open(crawl->site->archive,
                                      &(warc_writer_options){.site = crawl->site->url,
                                                             .user_agent = crawl->fetcher->agent,
                                                             .admin = self->options.admin_email},
                                      error);
    if (!crawl->archive)
        g_prefix_error(error, "the archive: ");
    return crawl->archive;
}

/* ---- Batches ---- */

static void count_outcome(crawl_report *report, crawled_outcome outcome)
{
    report->added += outcome == CRAWLED_NEW;
    report->changed += outcome == CRAWLED_CHANGED;
    report->unchanged += outcome == CRAWLED_UNCHANGED || outcome == CRAWLED_KEPT_OUT;
    report->copies += outcome == CRAWLED_COPY;
}

static bool save_record(crawler *self, visit *done, GError **error)
{
    crawl_context *crawl = &self->context;
    store_address *address = &done->address;
    if (done->is_noindex) {
        address->is_recorded = false;
        return crawled_document_withdraw(crawl->store, &self->records, address->address,
                                         &crawl->report.withdrawn, error);
    }
    if (!done->document)
        return true;
    /* One snippet after another gives the whole text, which is then as good as a copy. */
    bool is_text_closed = !crawl->site->keeps_text ||
                          (robots_of_address(address) & (ROBOTS_NOSNIPPET | ROBOTS_NOARCHIVE));
    crawled_document document = {.address = address->address,
                                 .bytes = done->document,
                                 .found = &done->found,
                                 .language = done->language,
                                 .is_text_closed = is_text_closed};
    crawled_outcome outcome;
    if (!crawled_document_put(crawl->store, &self->records, &document, &outcome, error))
        return false;
    count_outcome(&crawl->report, outcome);
    address->is_recorded = true;
    return true;
}

/* All leave the queue before any links are added, since a link may put one of them back. */
static bool save_visits(crawler *self, GArray *visits, GError **error)
{
    crawl_context *crawl = &self->context;
    for (guint i = 0; i < visits->len; i++) {
        visit *each = &g_array_index(visits, visit, i);
        if (!save_record(self, each, error) ||
            !store_save_address(crawl->store, crawl->state, &each->address, error))
            return false;
    }
    for (guint i = 0; i < visits->len; i++) {
        const visit *each = &g_array_index(visits, visit, i);
        if (each->has_links &&
            !frontier_add_links(self->frontier, &each->address, each->is_repeat, error))
            return false;
    }
    return true;
}

static void clear_visit(void *data)
{
    visit *self = data;
    g_clear_pointer(&self->document, g_bytes_unref);
    arena_free(self->arena);
}

static void show_progress(crawler *self)
{
    size_t done = self->context.state->documents_found;
    if (self->options.shows_bar)
        progress_show(self->options.bar, 0, 0, done);
    if (self->options.bar->drawn_at || timestamp_now() - self->reported < SECONDS_BETWEEN_REPORTS)
        return;
    self->reported = timestamp_now();
    log_line("%s: %zu documents", self->context.site->url, done);
}

/* Adds to `visits` until the batch is full, a limit is reached, or the crawl must stop. */
static bool visit_batch(crawler *self, const GArray *queued, GArray *visits, GError **error)
{
    gint64 end = g_get_monotonic_time() + BATCH_SECONDS * G_TIME_SPAN_SECOND;
    size_t bytes = 0;
    for (guint i = 0; i < queued->len && bytes < BATCH_BYTES && g_get_monotonic_time() < end; i++) {
        visit next = {.arena = arena_new(), .address = g_array_index(queued, store_address, i)};
        bool has_worked = visit_run(&self->context, &next, error);
        if (!has_worked || next.is_past_limit) {
            clear_visit(&next);
            return has_worked;
        }
        g_array_append_val(visits, next);
        bytes += arena_size(next.arena) + (next.document ? g_bytes_get_size(next.document) : 0);
        show_progress(self);
    }
    return true;
}

/* A batch is a small share of the limit, so that what it finds can still come before what waits. */
static GArray *take_batch(crawler *self, arena *arena, GError **error)
{
    enum { SHARE = 16 };
    crawl_context *crawl = &self->context;
    size_t most = CLAMP(crawl->site->documents / SHARE, 1, BATCH_ADDRESSES);
    GArray *queued = store_list_queued(crawl->store, arena, crawl->state, most, error);
    if (!queued || queued->len > 0 || crawl->state->has_queued_unlinked)
        return queued;
    g_array_unref(queued);
    crawl->state->has_queued_unlinked = true;
    return store_queue_unlinked(crawl->store, crawl->state, error)
               ? store_list_queued(crawl->store, arena, crawl->state, most, error)
               : NULL;
}

/* It is called in a transaction, and leaves another open unless it is done or fails. */
static bool run_batch(crawler *self, bool *is_done, GError **error)
{
    crawl_context *crawl = &self->context;
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) queued = take_batch(self, scratch, error);
    if (!queued || !commit(self, error))
        return false;
    g_autoptr(GArray) visits = g_array_new(false, false, sizeof(visit));
    g_array_set_clear_func(visits, clear_visit);
    g_autoptr(GError) fault = NULL;
    *is_done = visit_batch(self, queued, visits, &fault) && visits->len == 0;
    if (*is_done)
        return true;
    if (!store_begin(crawl->store, error) || !save_visits(self, visits, error))
        return false;
    if (fault && commit(self, error))
        g_propagate_error(error, g_steal_pointer(&fault));
    return !*error;
}

static bool run_batches(crawler *self, GError **error)
{
    crawl_context *crawl = &self->context;
    if (!store_begin(crawl->store, error) || !begin_or_resume(self, error) ||
        !read_robots(self, error) || !crawled_site_begin(crawl->store, &self->records, error) ||
        !frontier_add_start(self->frontier, error))
        return false;
    for (bool is_done = false; !is_done;) {
        bool are_robots_old = timestamp_now() - self->robots_read >= SECONDS_IN_DAY;
        if ((are_robots_old && !read_robots(self, error)) || !run_batch(self, &is_done, error))
            return false;
    }
    return true;
}

bool crawler_fetch_all(crawler *crawler, GError **error)
{
    crawl_context *crawl = &crawler->context;
    if (crawl->state->not_before > timestamp_now())
        return error_fail(error, "it has asked not to be crawled before %s",
                          timestamp_write(crawl->arena, crawl->state->not_before, false));
    if (!crawler->options.admin_email)
        log_line("%s: set admin-email: in the config, so that the site's owner can reach you",
                 crawl->site->url);
    store_use_small_cache(crawl->store);
    if (!open_archive(crawler, error))
        return false;
    bool has_worked = run_batches(crawler, error);
    return (!crawl->archive || warc_writer_finish(crawl->archive, has_worked ? error : NULL)) &&
           has_worked;
}

/* ---- The end of a run ---- */

/* If the address is wanted again, its document must be read again. */
static bool apply_loss(crawler *self, store_address *address, GError **error)
{
    store *store = self->context.store;
    crawl_report *report = &self->context.report;
    const char *url = address->address;
    address->is_recorded = false;
    address->stamp = MIN(address->stamp, READ_LINKS);
    if (!store_save_address(store, self->context.state, address, error))
        return false;
    if (address->loss == LOSS_UNWANTED)
        return crawled_document_withdraw(store, &self->records, url, &report->withdrawn, error);
    return address->loss != LOSS_GONE && *address->links
               ? crawled_document_moved(store, url, address->links, &report->moved, error)
               : crawled_document_gone(store, url, &report->gone, error);
}

static bool apply_losses(crawler *self, GError **error)
{
    g_autofree char *last = g_strdup("");
    for (;;) {
        g_autoptr(arena) scratch = arena_new();
        g_autoptr(GArray) lost = store_list_lost_addresses(
            self->context.store, scratch, self->context.state, last, BATCH_ADDRESSES, error);
        if (!lost || lost->len == 0)
            return lost && crawled_site_exclude_gone(self->context.store, &self->records, error);
        for (guint i = 0; i < lost->len; i++)
            if (!apply_loss(self, &g_array_index(lost, store_address, i), error))
                return false;
        g_free(last);
        last = g_strdup(g_array_index(lost, store_address, lost->len - 1).address);
    }
}

bool crawler_end_run(crawler *crawler, bool applies_losses, GError **error)
{
    crawl_context *crawl = &crawler->context;
    crawl->state->is_running = false;
    bool has_seen_all = !crawl->report.limit && applies_losses && crawl->state->documents_found > 0;
    return (!applies_losses || apply_losses(crawler, error)) &&
           store_clear_queue(crawl->store, crawl->state, error) &&
           store_forget_addresses(crawl->store, crawl->state, has_seen_all, error);
}

const char *crawler_failure(const crawler *crawler)
{
    const crawl_context *crawl = &crawler->context;
    if (crawl->state->documents_found > 0 || crawl->report.limit)
        return NULL;
    return crawl->start_fault ? crawl->start_fault : "none of its pages can be fetched";
}

char *crawler_summary(const crawler *crawler)
{
    return report_summary(&crawler->context.report);
}
