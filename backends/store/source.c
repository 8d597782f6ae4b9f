/* A store as a source. A search lists the numbers of all its hits once. Each fetch then ranks as
 * many of them as it needs, and reads their records. */
#include "backends/sql/jobs.h"
#include "backends/store/backend.h"
#include "backends/store/query.h"
#include "backends/store/settings.h"
#include "base/compare.h"
#include "base/error.h"
#include "base/for_each.h"
#include "records/marc/holding.h"
#include "store/searching.h"

typedef struct {
    sql_source sql;
    store_cache *cache;
    subject_cache *subjects; /* It is NULL without a thesaurus. */
} store_source;

/* ---- Searching and scanning, on a worker ---- */

static bool search_store(const sql_job *job, store *store, store_findings *now, GError **error)
{
    const sql_search *search = job->search;
    subject_cache *subjects = ((store_source *)search->cursor.source)->subjects;
    return now->hits ||
           store_query_search(search->query, search->asked, store, subjects, now, error);
}

static bool list_hits(sql_job *job, store *store, store_findings *now, GError **error)
{
    const sort_order *order = &job->search->order;
    if (!search_store(job, store, now, error) ||
        (order->count > 0 && !store_sort(store, order, now->hits, &job->batch.problem, error)))
        return false;
    GArray *ids = now->hits;
    /* A GArray's allocation is a power of two. */
    size_t memory = (size_t)1 << g_bit_storage(ids->len * sizeof(gint64));
    job->found =
        (sql_hits){g_array_ref(ids), ids->len, memory, .ranked = order->count > 0 ? ids->len : 0};
    return store_indexes_shelf(store, job->search->cursor.source->settings->holdings,
                               &job->found.counts_every_facet, error);
}

/* A store without hits is ranked too, since its statistics bear on the other sources' hits. */
static bool rank_enough(sql_job *job, store *store, store_findings *now, GError **error)
{
    sql_hits *found = &job->found;
    bool is_first = found->ranked == 0 && job->search->order.count == 0;
    size_t needed = job->start - 1 + job->count;
    if (job->count == 0 || (!is_first && found->ranked >= MIN(needed, found->hits)))
        return true;
    if (!search_store(job, store, now, error))
        return false;
    g_autoptr(GArray) shared = found->ids;
    found->ids = g_array_copy(shared);
    g_autoptr(query_keywords) wanted = query_keywords_of(job->search->asked, now->forms);
    store_ranking list = {now->kind, found->ids, now->by_metadata, .ranked = found->ranked};
    if (!store_rank(store, wanted, &list, needed, error))
        return false;
    found->ranked = list.ranked;
    if (is_first && job->search->query->condition)
        job->batch.statistics = statistics_pack(&list.statistics, wanted);
    return true;
}

static bool match_texts(const sql_job *job, store *store, store_findings *now, const gint64 *ids,
                        size_t count, store_hit *hits, GError **error)
{
    const store_query *query = job->search->query;
    bool has_texts = false;
    if ((query->condition && !store_searches_texts(store, query->condition, &has_texts, error)) ||
        (has_texts && !search_store(job, store, now, error)))
        return false;
    if (!now->by_metadata)
        return true;
    g_autoptr(query_keywords) wanted = query_keywords_of(job->search->asked, now->forms);
    return store_match_texts(store, wanted, now->by_metadata, ids, count, hits, error);
}

static bool read_chunk(sql_job *job, store *store, store_findings *now, size_t count,
                       GError **error)
{
    g_autofree store_hit *hits = g_new0(store_hit, count);
    const gint64 *ids = &g_array_index(job->found.ids, gint64, sql_job_position(job) - 1);
    const holding_rule *map = job->search->cursor.source->settings->holdings;
    bool is_read = store_fetch(store, ids, count, map, hits, error) &&
                   match_texts(job, store, now, ids, count, hits, error);
    FOR_EACH_IN (const store_hit, each, hits, count) {
        if (!each->original.bytes) {
            batch_add_fault(&job->batch, "it has been removed from the store");
            continue;
        }
        sql_job_add_size(job,
                         g_bytes_get_size(each->original.bytes) + holdings_memory(each->holdings));
        batch_move_in(&job->batch,
                      &(fetched_record){.original = each->original, .holdings = each->holdings});
    }
    return is_read;
}

static bool read_records(sql_job *job, store *store, store_findings *now, GError **error)
{
    job->batch.hits = job->found.ids->len;
    job->batch.order = job->search->order.count > 0 ? ORDER_EXACT : ORDER_OWN;
    size_t last = MIN(job->start - 1 + job->count, job->found.ids->len);
    for (size_t count; (count = sql_job_next_count(job, last)) > 0;)
        if (!read_chunk(job, store, now, MIN(count, STORE_FETCH_LIMIT), error))
            return false;
    return true;
}

/* After a change to the store, a number in the list may stand for a record that is no hit. The
 * record may have been replaced, or the whole store by a copy that has since given out its own
 * numbers. */
static bool mark_former_hits(sql_job *job, store *store, store_findings *now, GError **error)
{
    GArray *hits = search_store(job, store, now, error) ? now->hits : NULL;
    for (guint i = 0; hits && i < job->batch.records->len; i++) {
        fetched_record *each = &g_array_index(job->batch.records, fetched_record, i);
        const gint64 *number = &g_array_index(job->found.ids, gint64, job->start - 1 + i);
        each->is_outdated =
            !each->fault && !g_array_binary_search(hits, number, compare_int64, NULL);
        job->batch.has_changed |= each->is_outdated;
    }
    return hits;
}

static void add_size(void *job, size_t bytes)
{
    sql_job_add_size(job, bytes);
}

static bool count_facets(sql_job *job, store *store, const store_state *state, store_findings *now,
                         GError **error)
{
    bool is_listed = job->found.ids && store_states_equal(state, &job->found.state);
    const GArray *hits = is_listed                              ? job->found.ids
                         : search_store(job, store, now, error) ? now->hits
                                                                : NULL;
    job->batch.hits = hits ? hits->len : 0;
    job->batch.facets = hits
                            ? store_count_facets(store, hits, job->search->facets,
                                                 job->search->query->holdings, add_size, job, error)
                            : NULL;
    return job->batch.facets;
}

/* The store may have been indexed for another config since it was opened, or have been replaced. */
static bool check_indexes(store *store, const sql_search *search, GError **error)
{
    const local_indexes *wanted = search->cursor.source->settings->local_indexes;
    if (!wanted || !search->query->uses_local_indexes)
        return true;
    g_autoptr(arena) scratch = arena_new();
    const local_indexes *present = store_local_indexes(store, scratch, error);
    return present &&
           (local_indexes_equal(wanted, present) ||
            error_fail(error, "the store does not have the indexes that the config defines; reload "
                              "srugate, or run \"srugate reindex\" with the config"));
}

/* A store that is still waiting for its first harvest must not seem to have no hits. */
static bool check_searchable(store *store, const source_settings *settings, GError **error)
{
    bool was_filled = true;
    return store_check_format(store, error) && restriction_check(store, settings, error) &&
           (!source_harvests(settings) || store_was_filled(store, &was_filled, error)) &&
           (was_filled || error_fail(error, "nothing has been harvested into the store yet"));
}

static bool fill_batch(void *context, store *store, GError **error)
{
    sql_job *job = context;
    const sql_search *search = job->search;
    sql_job_reset(job);
    bool is_new = !job->found.ids;
    store_state state;
    if ((is_new && !check_searchable(store, search->cursor.source->settings, error)) ||
        !check_indexes(store, search, error) || !store_read_state(store, &state, error))
        return false;
    store_use_cache(store, ((store_source *)search->cursor.source)->cache, &state);
    if (!search->asked)
        return store_query_scan(search->query, store, job->start, job->count, &job->batch, error);
    g_auto(store_findings) now = {0};
    if (search->facets.most > 0)
        return count_facets(job, store, &state, &now, error);
    if (!is_new && state.identity != job->found.state.identity)
        return error_fail(error, "the store has been replaced since the search");
    if (is_new && !list_hits(job, store, &now, error))
        return false;
    job->found.state = is_new ? state : job->found.state;
    return rank_enough(job, store, &now, error) && read_records(job, store, &now, error) &&
           (store_states_equal(&state, &job->found.state) ||
            mark_former_hits(job, store, &now, error));
}

static bool answer(sql_job *job, db_limit limit, GError **error)
{
    const sql_source *self = (sql_source *)job->search->cursor.source;
    return store_read_pooled(self->pool, limit, fill_batch, job, error);
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    sql_search *search = sql_search_new(source, asked);
    search->query = store_query_new(search->arena, source->settings, asked, problem);
    search->asked = asked->is_scan ? NULL : cql_query_ref(asked->query);
    if (search->query)
        return sql_search_finish(search, asked->facets.most > 0
                                             ? g_strdup("")
                                             : store_query_show(search->query, source->settings));
    sql_release(&search->cursor);
    return NULL;
}

/* ---- Other work with the store ---- */

typedef struct {
    const sql_source *source;
    store_task task;
    GError *error;
} queued_task;

static bool check_and_read(void *context, store *store, GError **error)
{
    const queued_task *self = context;
    store_state state;
    if (!store_check_format(store, error) || !store_read_state(store, &state, error))
        return false;
    store_use_cache(store, ((const store_source *)self->source)->cache, &state);
    return self->task.read(self->task.context, store, error);
}

static void run_task(void *context)
{
    queued_task *self = context;
    db_limit limit = db_limit_in(self->source->source.settings->timeout, self->task.cancelled);
    if (!*self->task.cancelled)
        store_read_pooled(self->source->pool, limit, check_and_read, self, &self->error);
}

static void finish_task(void *context)
{
    g_autofree queued_task *self = context;
    self->task.done(self->task.context, self->error);
    g_clear_error(&self->error);
}

static worker_job *read_store(source *source, const store_task *task)
{
    queued_task *queued = g_new(queued_task, 1);
    *queued = (queued_task){(sql_source *)source, *task, NULL};
    return workers_start_job(
        queued->source->workers,
        &(worker_job_spec){task->caller, run_task, finish_task, .context = queued});
}

subject_index *store_source_subjects(source *source, store *store, GError **error)
{
    return check_searchable(store, source->settings, error)
               ? subject_cache_read(((store_source *)source)->subjects, store, error)
               : NULL;
}

/* ---- Opening and closing ---- */

/* Most searches of an SQLite store take milliseconds, and it has no server to protect. So a caller
 * that has waited even briefly gets a spare thread, if all workers are busy with others' searches.
 */
static workers *start_workers(const source_settings *settings, loop *loop)
{
    enum { SQLITE_PATIENCE_MS = 50, SPARE_FOR_EACH = 3 };
    size_t count = settings->connections;
    if (db_kind_of(settings->url) == DB_SQLITE)
        return workers_new_interruptible(loop, count, SQLITE_PATIENCE_MS, SPARE_FOR_EACH * count);
    return workers_new_interruptible(loop, count, source_interrupt_after(settings), 0);
}

typedef struct {
    const source_settings *settings;
    bool has_connected;
} store_inspection;

/* A store that is to be harvested may still be empty. A failed upgrade has been logged already. */
static bool inspect(void *context, store *store, GError **error)
{
    store_inspection *self = context;
    self->has_connected = true;
    g_autoptr(GError) fault = NULL;
    if (store_check_format(store, &fault) || fault->code == ERROR_OLD_FORMAT ||
        (fault->code == ERROR_GONE && source_harvests(self->settings)))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

/* A missing or broken store can be mended without a change to the config, so it is only logged. A
 * server that refuses the connection, as for a wrong password, is an error. */
static bool check_at_opening(sql_source *self, GError **error)
{
    const source_settings *settings = self->source.settings;
    const char *path = db_sqlite_path(settings->url);
    /* The first harvest will create the store. */
    if (source_harvests(settings) && !(path && g_file_test(path, G_FILE_TEST_EXISTS)))
        return true;
    store_inspection found = {settings, false};
    GError *fault = NULL;
    return store_read_pooled(self->pool, sql_source_opening_limit(self), inspect, &found, &fault) ||
           sql_source_opens_despite(self, fault, path || found.has_connected, error);
}

static void close_store(source *source)
{
    sql_source_clear((sql_source *)source);
    g_clear_pointer(&((store_source *)source)->subjects, subject_cache_free);
    store_cache_free(((store_source *)source)->cache);
    g_free(source);
}

static source *open_store(const source_settings *settings, loop *loop, GError **error)
{
    store_source *opened = g_new(store_source, 1);
    opened->cache = store_cache_new();
    opened->subjects = settings->thesaurus ? subject_cache_new(settings->thesaurus) : NULL;
    sql_source *self = &opened->sql;
    *self = (sql_source){.source = {.backend = &backend_store, .settings = settings},
                         .pool = store_pool_new(sql_address_of(settings)),
                         .workers = start_workers(settings, loop),
                         .answer = answer,
                         .shows_errors = true};
    if (check_at_opening(self, error))
        return &self->source;
    close_store(&self->source);
    g_prefix_error(error, "%s: ", store_label(settings->url));
    return NULL;
}

static char *show_query(const source_settings *settings, const cql_query *query, diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    const store_query *translated =
        store_query_new(scratch, settings, &(source_query){.query = query}, problem);
    return translated ? store_query_show(translated, settings) : NULL;
}

const backend backend_store = {
    .name = "store",
    .language = "sql",
    .config = &store_config,
    .counts_facets = true,
    .fetches_cheaply = true,
    .open = open_store,
    .close = close_store,
    .translate = translate,
    .fetch = sql_submit,
    .scan = sql_submit,
    .cancel = sql_cancel,
    .release = sql_release,
    .usage = sql_usage,
    .show_query = show_query,
    .prepare = store_source_prepare,
    .find_restriction = restriction_find,
    .read_store = read_store,
};

const backend backend_file = {
    .name = "file",
    .language = "sql",
    .config = &file_config,
    .once_loaded = &backend_store,
    .show_query = show_query,
};
