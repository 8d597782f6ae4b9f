/* The store as a back end. A search lists the numbers of its records once, so that later loads
 * cannot move them; all SQL runs on the workers. */
#include "backends/backends.h"
#include "backends/sql/store.h"
#include "base/error.h"
#include "cql/to_sql.h"

#include <stdatomic.h>
#include <string.h>

enum { STEPS_BETWEEN_CHECKS = 1000 };

typedef struct {
    source source;
    workers *workers;
    const char *path;
    GAsyncQueue *idle; /* connections */
} store_source;

typedef struct store_job store_job;

typedef struct {
    cursor cursor;
    sql_statement *statement;
    GArray *ids; /* NULL until it has searched */
    gint64 identity;
    store_job *job;
} store_search;

/* It has its own references, since it may outlive the cursor. */
struct store_job {
    store_search *search; /* only for the loop, and only while not cancelled */
    atomic_bool cancelled;
    char *path;
    GAsyncQueue *idle;
    char *sql;
    GPtrArray *parameters;
    GArray *ids;
    gint64 identity;
    size_t start;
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

static sqlite3 *take_connection(const store_job *job, GError **error)
{
    for (sqlite3 *db; (db = g_async_queue_try_pop(job->idle));) {
        int moved = 0;
        sqlite3_file_control(db, NULL, SQLITE_FCNTL_HAS_MOVED, &moved);
        if (!moved)
            return db;
        sqlite3_close_v2(db);
    }
    return store_open_to_read(job->path, error);
}

static bool find_ids(store_job *job, sqlite3 *db, GError **error)
{
    g_autoptr(sqlite3_stmt) row = NULL;
    if (sqlite3_prepare_v2(db, job->sql, -1, &row, NULL) != SQLITE_OK)
        return store_fail(db, error);
    for (guint i = 0; i < job->parameters->len; i++)
        sqlite3_bind_text(row, (int)i + 1, job->parameters->pdata[i], -1, SQLITE_STATIC);

    job->identity = store_identity(db);
    job->ids = g_array_new(false, false, sizeof(gint64));
    while (sqlite3_step(row) == SQLITE_ROW)
        g_array_append_vals(job->ids, &(gint64){sqlite3_column_int64(row, 0)}, 1);
    return sqlite3_reset(row) == SQLITE_OK || store_fail(db, error);
}

static bool read_records(store_job *job, sqlite3 *db, GError **error)
{
    if (store_identity(db) != job->identity)
        return error_fail(error, "the store has been replaced since the search");
    g_autoptr(sqlite3_stmt) row = NULL;
    if (sqlite3_prepare_v2(db, "SELECT " STORE_ORIGINAL " FROM records WHERE id = ?1", -1, &row,
                           NULL) != SQLITE_OK)
        return store_fail(db, error);

    job->batch.hits = job->ids->len;
    for (size_t i = job->start - 1; i < MIN(job->start - 1 + job->count, job->ids->len); i++) {
        sqlite3_bind_int64(row, 1, g_array_index(job->ids, gint64, i));
        if (sqlite3_step(row) == SQLITE_ROW)
            g_array_append_vals(job->batch.deliveries, &(delivery){store_original(row), NULL}, 1);
        else
            batch_add_fault(&job->batch, "it has been removed from the store");
        if (sqlite3_reset(row) != SQLITE_OK)
            return store_fail(db, error);
    }
    return true;
}

static void work(void *context)
{
    store_job *job = context;
    if (job->cancelled)
        return;
    g_autoptr(GError) error = NULL;
    sqlite3 *db = take_connection(job, &error);
    if (db) {
        sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, is_cancelled, job);
        if (store_run(db, "BEGIN", &error) && (job->ids || find_ids(job, db, &error)))
            read_records(job, db, &error);
        sqlite3_progress_handler(db, 0, NULL, NULL);
        store_run(db, "ROLLBACK", NULL);
        g_async_queue_push_front(job->idle, db);
    }
    if (error)
        job->batch.problem = diag_new(DIAG_SYSTEM, NULL, "%s", error->message);
}

static void finish(void *context)
{
    g_autofree store_job *job = context;
    if (!job->cancelled) {
        store_search *search = job->search;
        search->job = NULL;
        if (!search->ids && !job->batch.problem) {
            search->ids = g_array_ref(job->ids);
            search->identity = job->identity;
            search->cursor.memory += job->ids->len * sizeof(gint64);
        }
        job->done(job->context, &job->batch);
    }
    batch_clear(&job->batch);
    g_clear_pointer(&job->ids, g_array_unref);
    g_ptr_array_unref(job->parameters);
    g_async_queue_unref(job->idle);
    g_free(job->sql);
    g_free(job->path);
}

static void fetch(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    const store_source *store = (store_source *)cursor->source;
    store_search *search = (store_search *)cursor;
    search->job = g_new(store_job, 1);
    *search->job = (store_job){
        .search = search,
        .path = g_strdup(store->path),
        .idle = g_async_queue_ref(store->idle),
        .sql = g_strdup(search->statement->text),
        .parameters = g_ptr_array_ref(search->statement->parameters),
        .ids = search->ids ? g_array_ref(search->ids) : NULL,
        .identity = search->identity,
        .start = start,
        .count = count,
        .batch = batch_empty(),
        .done = done,
        .context = context,
    };
    workers_submit(store->workers, work, finish, search->job);
}

static void cancel(cursor *cursor)
{
    store_search *search = (store_search *)cursor;
    search->job->cancelled = true;
    search->job = NULL;
}

static cursor *translate(source *source, const cql_query *query, diag **problem)
{
    sql_statement *statement = cql_to_sql(query, problem);
    if (!statement)
        return NULL;
    store_search *search = g_new0(store_search, 1);
    char *native = sql_statement_show(statement);
    search->statement = statement;
    search->cursor = (cursor){source, native, sizeof *search + 2 * strlen(native)};
    return &search->cursor;
}

static void release(cursor *cursor)
{
    store_search *search = (store_search *)cursor;
    sql_statement_free(search->statement);
    g_clear_pointer(&search->ids, g_array_unref);
    g_free(cursor->native);
    g_free(search);
}

static void close_connection(void *db)
{
    sqlite3_close_v2(db);
}

static source *open_store(const source_settings *settings, loop *loop, workers *workers,
                          GError **error)
{
    (void)loop;
    const char *path = store_path(settings->url);
    sqlite3 *db = store_open_to_read(path, error);
    if (!db) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    store_source *self = g_new(store_source, 1);
    *self = (store_source){
        {&backend_store, settings}, workers, path, g_async_queue_new_full(close_connection)};
    g_async_queue_push(self->idle, db);
    return &self->source;
}

static void close_store(source *source)
{
    store_source *self = (store_source *)source;
    g_async_queue_unref(self->idle);
    g_free(self);
}

static bool claims(const char *url)
{
    return store_path(url);
}

const backend backend_store = {
    .name = "store",
    .claims = claims,
    .keys = "",
    .open = open_store,
    .close = close_store,
    .translate = translate,
    .fetch = fetch,
    .cancel = cancel,
    .release = release,
};
