/* The store as a back end. */
#include "backends/registry.h"
#include "backends/sql/jobs.h"
#include "base/error.h"
#include "store/query.h"
#include "store/rank.h"
#include "store/restriction.h"
#include "store/scan.h"
#include "store/sort.h"
#include "store/store.h"

static bool list_hits(sql_job *job, db *db, gint64 identity, GError **error)
{
    const sql_search *search = job->search;
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    g_autoptr(GArray) ids = store_list(db, sql, sql_for_store(sql, search->condition), error);
    bool is_sorted = search->order.count > 0;
    if (!ids || (is_sorted && !store_sort(db, &search->order, ids, &job->batch.problem, error)))
        return false;
    /* An array grows by doubling. */
    size_t memory = (size_t)1 << g_bit_storage(ids->len * sizeof(gint64));
    job->found = (listing){g_array_ref(ids), ids->len, memory, identity, is_sorted ? ids->len : 0};
    return true;
}

static bool rank_enough(sql_job *job, db *db, GError **error)
{
    listing *found = &job->found;
    size_t needed = job->count ? MIN(job->start - 1 + job->count, found->hits) : 0;
    if (found->ranked >= needed)
        return true;
    g_autoptr(GArray) shared = found->ids;
    found->ids = g_array_copy(shared);
    return store_rank(db, job->search->wanted, found->ids, needed, &found->ranked, error);
}

/* Deleting a record takes its row of `filing` too, and damage does not. */
static bool check_removed(db *db, gint64 id, GError **error)
{
    db_query(db, "SELECT 1 FROM filing WHERE id = ?1", DB_NUMBER(id));
    if (db_next(db))
        db_note_damage(db, "record %" G_GINT64_FORMAT " is missing", id);
    return db_finish(db, error);
}

static bool read_chunk(db *db, const gint64 *ids, size_t count, sql_job *job, GError **error)
{
    record_original found[STORE_CHUNK] = {0};
    store_select_among(db, "SELECT " STORE_ORIGINAL ", id FROM records WHERE id", ids, count);
    while (db_next(db)) {
        gint64 id = db_number(db, STORE_ORIGINAL_COLUMNS);
        for (size_t i = 0; i < count; i++) {
            if (ids[i] == id) {
                found[i] = store_original(db);
                sql_job_add_size(job, g_bytes_get_size(found[i].bytes));
            }
        }
    }
    bool is_sound = db_finish(db, error);
    for (size_t i = 0; i < count; i++) {
        is_sound = is_sound && (found[i].bytes || check_removed(db, ids[i], error));
        if (found[i].bytes)
            batch_move_in(&job->batch, &(fetched_record){.original = found[i]});
        else
            batch_add_fault(&job->batch, "it has been removed from the store");
    }
    return is_sound;
}

static bool read_records(sql_job *job, db *db, GError **error)
{
    const GArray *ids = job->found.ids;
    job->batch.hits = ids->len;
    job->batch.order = job->search->order.count > 0 ? ORDER_EXACT : ORDER_OWN;
    size_t end = MIN(job->start - 1 + job->count, ids->len);
    for (size_t count; (count = sql_job_next_count(job, end)) > 0;)
        if (!read_chunk(db, &g_array_index(ids, gint64, sql_job_position(job) - 1),
                        MIN(count, STORE_CHUNK), job, error))
            return false;
    return true;
}

static bool check_harvested(db *db, GError **error)
{
    gint64 has_any;
    return db_one_number(
               db,
               "SELECT last_id + (SELECT count(*) FROM harvests WHERE last_success > 0) FROM about",
               &has_any, error) &&
           (has_any || error_fail(error, "nothing has been harvested into the store yet"));
}

static bool answer(sql_job *job, db *db, GError **error)
{
    /* The identity tells this store from one that is later put in its place. */
    gint64 identity;
    if ((!job->found.ids &&
         (!store_check(db, error) ||
          !restriction_check(db, job->search->cursor.source->settings, error))) ||
        !db_one_number(db, "SELECT identity FROM about", &identity, error))
        return false;
    if (!job->found.ids && job->search->cursor.source->settings->harvests &&
        !check_harvested(db, error))
        return false;
    if (job->search->scan)
        return store_scan_run(job->search->scan, db, job->start, job->count, &job->batch, error);
    if (job->found.ids && identity != job->found.identity)
        return error_fail(error, "the store has been replaced since the search");
    return (job->found.ids || list_hits(job, db, identity, error)) && rank_enough(job, db, error) &&
           read_records(job, db, error);
}

static cursor *translate(source *source, const source_query *asked, diag **problem)
{
    sql_search *search = sql_search_new(source, asked, WHOLE_RECORDS, problem);
    if (search && asked->is_scan) {
        search->scan = store_scan_new(search->arena, asked->query, problem);
        if (search->scan)
            return sql_search_finish(search, store_scan_show(search->scan));
        sql_release(&search->cursor);
        return NULL;
    }
    g_autoptr(sql_writer) sql = sql_writer_new(store_dialect(source->settings->url));
    return search ? sql_search_finish(search, sql_show(sql, sql_for_store(sql, search->condition)))
                  : NULL;
}

static void close_store(source *source)
{
    sql_source_stop((sql_source *)source);
    g_free(source);
}

static bool inspect(sql_source *source, db *db, GError **error)
{
    g_autoptr(GError) fault = NULL;
    if (store_check(db, &fault) || (fault->code == ERROR_GONE && source->source.settings->harvests))
        return true;
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

static source *open_store(const source_settings *settings, loop *loop, GError **error)
{
    sql_source *self = g_new(sql_source, 1);
    *self = (sql_source){.source = {.backend = &backend_store, .settings = settings},
                         .address = sql_address_of(settings, DB_READ_STORE),
                         .answer = answer};
    /* One that is harvested need not exist yet. */
    const char *path = db_sqlite_path(settings->url);
    bool is_awaited = settings->harvests && !(path && g_file_test(path, G_FILE_TEST_EXISTS));
    if (sql_source_start(self, loop, is_awaited ? NULL : inspect, error))
        return &self->source;
    close_store(&self->source);
    g_prefix_error(error, "%s: ", store_label(settings->url));
    return NULL;
}

static bool claims(const source_settings *settings)
{
    db_kind kind = db_kind_of(settings->url);
    return !settings->table.name && (kind == DB_SQLITE || kind == DB_POSTGRES);
}

const backend backend_store = {
    .name = "store",
    .language = "sql",
    .claims = claims,
    .keys = "user password connections harvest every",
    .open = open_store,
    .close = close_store,
    .translate = translate,
    .fetch = sql_submit,
    .scan = sql_submit,
    .cancel = sql_cancel,
    .release = sql_release,
    .load = sql_load,
};
