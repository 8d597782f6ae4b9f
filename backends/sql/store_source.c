/* The store as a back end. A search lists the numbers of its records once, so that later loads
 * cannot move them. All SQL runs on the store's own workers, so a busy store delays no other. */
#include "backends/backends.h"
#include "backends/sql/store.h"
#include "backends/sql/store_order.h"
#include "backends/sql/store_scan.h"
#include "base/error.h"
#include "base/workers.h"
#include "cql/to_sql.h"

#include <stdatomic.h>
#include <string.h>

enum { STEPS_BETWEEN_CHECKS = 1000, KEYWORDS_MEMORY = 4096 };

typedef struct {
    source source;
    workers *workers;
    const char *path;
    GAsyncQueue *idle; /* connections */
} store_source;

typedef struct store_job store_job;

/* It is counted by reference, since a cancelled job may outlive the cursor. */
typedef struct {
    cursor cursor;
    /* These never change, so workers can read them. */
    sql_statement *statement;
    keywords *wanted;
    sort_order order;
    store_scan *scan;
    /* These are the loop's. */
    GArray *ids; /* NULL until it has searched */
    gint64 identity;
    store_job *job;
} store_search;

struct store_job {
    store_search *search;
    atomic_bool cancelled;
    GArray *ids;
    gint64 identity;
    size_t start; /* for a scan, these are the numbers of terms before and after */
    size_t count;
    batch batch;
    batch_fn *done;
    void *context;
};

static int is_cancelled(void *context)
{
    store_job *job = context;
    return job->cancelled;
}

static sqlite3 *take_connection(const store_source *store, GError **error)
{
    for (sqlite3 *db; (db = g_async_queue_try_pop(store->idle));) {
        int moved = 0;
        sqlite3_file_control(db, NULL, SQLITE_FCNTL_HAS_MOVED, &moved);
        if (!moved)
            return db;
        sqlite3_close_v2(db);
    }
    return store_open_to_read(store->path, error);
}

static bool find_ids(store_job *job, sqlite3 *db, GError **error)
{
    const store_search *search = job->search;
    const GPtrArray *parameters = search->statement->parameters;
    job->identity = store_identity(db);
    job->ids = g_array_new(false, false, sizeof(gint64));
    g_autoptr(sqlite3_stmt) row = store_prepare(db, search->statement->text, error);
    if (!row)
        return false;
    for (guint i = 0; i < parameters->len; i++)
        sqlite3_bind_text(row, (int)i + 1, parameters->pdata[i], -1, SQLITE_STATIC);
    while (sqlite3_step(row) == SQLITE_ROW)
        g_array_append_vals(job->ids, &(gint64){sqlite3_column_int64(row, 0)}, 1);

    return store_finish(row, error) &&
           (search->order.count > 0
                ? store_sort(db, &search->order, job->ids, &job->batch.problem, error)
                : store_rank(db, search->wanted, job->ids, error));
}

static bool read_records(store_job *job, sqlite3 *db, GError **error)
{
    if (store_identity(db) != job->identity)
        return error_fail(error, "the store has been replaced since the search");
    g_autoptr(sqlite3_stmt) row =
        store_prepare(db, "SELECT " STORE_ORIGINAL " FROM records WHERE id = ?1", error);
    job->batch.hits = job->ids->len;
    job->batch.order = job->search->order.count > 0 ? ORDER_EXACT : ORDER_OWN;
    for (size_t i = job->start - 1; row && i < MIN(job->start - 1 + job->count, job->ids->len);
         i++) {
        sqlite3_bind_int64(row, 1, g_array_index(job->ids, gint64, i));
        if (sqlite3_step(row) == SQLITE_ROW)
            g_array_append_vals(job->batch.deliveries, &(delivery){.original = store_original(row)},
                                1);
        else
            batch_add_fault(&job->batch, "it has been removed from the store");
        if (!store_finish(row, error))
            return false;
    }
    return row;
}

static bool answer(store_job *job, sqlite3 *db, GError **error)
{
    if (job->search->scan)
        return store_scan_run(job->search->scan, db, job->start, job->count, &job->batch, error);
    return (job->ids || find_ids(job, db, error)) && read_records(job, db, error);
}

static void work(void *context)
{
    store_job *job = context;
    if (job->cancelled)
        return;
    const store_source *store = (store_source *)job->search->cursor.source;
    g_autoptr(GError) error = NULL;
    sqlite3 *db = take_connection(store, &error);
    if (db) {
        sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, is_cancelled, job);
        if (store_run(db, "BEGIN", &error))
            answer(job, db, &error);
        sqlite3_progress_handler(db, 0, NULL, NULL);
        store_run(db, "ROLLBACK", NULL);
        g_async_queue_push_front(store->idle, db);
    }
    if (error)
        diag_set(&job->batch.problem,
                 error->code == SQLITE_TOOBIG ? DIAG_TOO_MANY_MASKS : DIAG_SYSTEM, NULL, "%s",
                 error->message);
}

static void clear_search(void *data)
{
    store_search *search = data;
    g_clear_pointer(&search->statement, sql_statement_free);
    g_clear_pointer(&search->wanted, keywords_free);
    g_clear_pointer(&search->scan, store_scan_free);
    g_clear_pointer(&search->ids, g_array_unref);
    g_free(search->cursor.native);
}

static void release(cursor *cursor)
{
    g_rc_box_release_full(cursor, clear_search);
}

static void finish(void *context)
{
    g_autofree store_job *job = context;
    store_search *search = job->search;
    if (!job->cancelled) {
        search->job = NULL;
        if (job->ids && !search->ids && !job->batch.problem) {
            search->ids = g_array_ref(job->ids);
            search->identity = job->identity;
            search->cursor.memory += job->ids->len * sizeof(gint64);
        }
        job->done(job->context, &job->batch);
    }
    batch_clear(&job->batch);
    g_clear_pointer(&job->ids, g_array_unref);
    release(&search->cursor);
}

static void submit(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    store_search *search = (store_search *)cursor;
    search->job = g_new(store_job, 1);
    *search->job = (store_job){
        .search = g_rc_box_acquire(search),
        .ids = search->ids ? g_array_ref(search->ids) : NULL,
        .identity = search->identity,
        .start = start,
        .count = count,
        .batch = batch_empty(),
        .done = done,
        .context = context,
    };
    workers_submit(((store_source *)cursor->source)->workers, work, finish, search->job);
}

static void cancel(cursor *cursor)
{
    store_search *search = (store_search *)cursor;
    search->job->cancelled = true;
    search->job = NULL;
}

static cursor *translate(source *source, const question *question, diag **problem)
{
    store_search plan = {.order = question->order};
    if (question->is_scan)
        plan.scan = store_scan_new(question->query, problem);
    else
        plan.statement = cql_to_sql(question->query, problem);
    if (!plan.scan && !plan.statement)
        return NULL;

    char *native = plan.scan ? store_scan_show(plan.scan) : sql_statement_show(plan.statement);
    plan.wanted = plan.scan ? NULL : keywords_of(question->query);
    plan.cursor = (cursor){.source = source,
                           .native = native,
                           .memory = sizeof plan + KEYWORDS_MEMORY + 2 * strlen(native)};
    return (cursor *)g_rc_box_dup(sizeof plan, &plan);
}

static void close_connection(void *db)
{
    sqlite3_close_v2(db);
}

static source *open_store(const source_settings *settings, loop *loop, GError **error)
{
    const char *path = store_path(settings->url);
    sqlite3 *db = store_open_to_read(path, error);
    if (!db) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    store_source *self = g_new(store_source, 1);
    *self = (store_source){{&backend_store, settings},
                           workers_new(loop),
                           path,
                           g_async_queue_new_full(close_connection)};
    g_async_queue_push(self->idle, db);
    return &self->source;
}

static void close_store(source *source)
{
    store_source *self = (store_source *)source;
    workers_free(self->workers);
    g_async_queue_unref(self->idle);
    g_free(self);
}

static bool claims(const source_settings *settings)
{
    return store_path(settings->url);
}

const backend backend_store = {
    .name = "store",
    .language = "sql",
    .claims = claims,
    .keys = "",
    .open = open_store,
    .close = close_store,
    .translate = translate,
    .fetch = submit,
    .scan = submit,
    .cancel = cancel,
    .release = release,
};
