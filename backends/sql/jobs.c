#include "backends/sql/jobs.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/secret.h"

#include <string.h>

enum { FIRST_PATIENCE = 3000, KEYWORDS_MEMORY = 4096 };

static bool is_unreachable(const GError *error)
{
    return g_error_matches(error, SRUGATE_ERROR, ERROR_UNREACHABLE);
}

static void put_back(sql_source *source, db *db)
{
    if (db_end(db))
        g_async_queue_push_front(source->idle, db);
    else
        db_close(db);
}

/* Most searches of an SQLite store take milliseconds, and it has no server to protect. So a caller
 * hardly waits there, even if each worker has a long search for another. */
static workers *start_workers(const sql_source *source, loop *loop)
{
    enum { STORE_PATIENCE = 50, SPARE_FOR_EACH = 3 };
    const source_settings *settings = source->source.settings;
    size_t count = settings->connections;
    if (source->address.access == DB_READ_STORE && db_kind_of(settings->url) == DB_SQLITE)
        return workers_new_with_rules(loop, count, STORE_PATIENCE, SPARE_FOR_EACH * count);
    return workers_new_with_rules(loop, count, source_patience(settings), 0);
}

bool sql_source_start(sql_source *source, loop *loop,
                      bool (*inspect)(sql_source *source, db *db, GError **error), GError **error)
{
    const source_settings *settings = source->source.settings;
    source->workers = start_workers(source, loop);
    source->idle = g_async_queue_new_full((GDestroyNotify)db_close);

    g_autoptr(GError) fault = NULL;
    db_limit limit = {.deadline = loop_now(loop) + MIN(settings->timeout, FIRST_PATIENCE)};
    db *first = inspect ? db_open(&source->address, limit, &fault) : NULL;
    if (first && db_begin(first, limit, &fault))
        inspect(source, first, &fault);
    if (first)
        put_back(source, first);
    if (!fault)
        return true;
    secret_hide(&fault->message, settings->secrets, NULL);
    /* What is wrong with a store can be mended without a change to the config. */
    bool is_of_store = source->address.access == DB_READ_STORE &&
                       (first || db_kind_of(source->address.url) == DB_SQLITE);
    if (!is_unreachable(fault) && !is_of_store) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    log_line(is_unreachable(fault) ? "%s cannot be reached now, so it has not been checked: %s"
                                   : "%s is down: %s",
             settings->place, fault->message);
    source->last_logged = g_strdup(fault->message);
    return true;
}

void sql_source_stop(sql_source *source)
{
    workers_free(source->workers);
    g_async_queue_unref(source->idle);
    g_free(source->harvest_failure);
    g_free(source->last_logged);
}

bool sql_source_use(sql_source *source, db_limit limit, sql_use_fn *use, void *context,
                    GError **error)
{
    for (;;) {
        db *connection = g_async_queue_try_pop(source->idle);
        bool was_idle = connection;
        connection = connection ? connection : db_open(&source->address, limit, error);
        if (!connection)
            return false;
        bool has_worked = db_begin(connection, limit, error) && use(context, connection, error);
        bool is_too_late = db_is_given_up(connection);
        put_back(source, connection);
        if (has_worked || is_too_late ||
            ((*error)->code != ERROR_TRY_AGAIN && !(was_idle && is_unreachable(*error))))
            return has_worked;
        g_clear_error(error);
    }
}

size_t sql_job_position(const sql_job *job)
{
    return job->start + job->batch.records->len;
}

size_t sql_job_next_count(sql_job *job, size_t last)
{
    enum { FIRST_COUNT = 20, MOST_COUNT = 500, BYTES_AT_ONCE = 1024 * 1024 };
    size_t done = job->batch.records->len;
    size_t left = last + 1 - MIN(sql_job_position(job), last + 1);
    job->batch.has_more = left > 0 && batch_is_full(&job->batch);
    if (job->batch.has_more)
        return 0;
    size_t fitting = done > 0 ? BYTES_AT_ONCE / (job->batch.size / done + 1) : FIRST_COUNT;
    return MIN(left, CLAMP(fitting, 1, MOST_COUNT));
}

static void report_size(void *context)
{
    const sql_job *job = context;
    if (!job->is_cancelled)
        cursor_report_size(&job->search->cursor, job->context, job->size);
}

void sql_job_add_size(sql_job *job, size_t bytes)
{
    enum { REPORTED_AT_ONCE = 256 * 1024 };
    size_t before = atomic_fetch_add(&job->size, bytes);
    if (before / REPORTED_AT_ONCE < (before + bytes) / REPORTED_AT_ONCE)
        workers_post(((sql_source *)job->search->cursor.source)->workers, report_size, job);
}

static bool answer(void *context, db *db, GError **error)
{
    sql_job *job = context;
    batch_clear(&job->batch);
    job->batch = batch_empty();
    job->size = 0;
    return ((sql_source *)job->search->cursor.source)->answer(job, db, error);
}

static void work(void *context)
{
    sql_job *job = context;
    job->search->cursor.is_queued = false;
    job->has_worked = !job->must_stop && sql_source_use((sql_source *)job->search->cursor.source,
                                                        (db_limit){job->deadline, &job->must_stop},
                                                        answer, job, &job->error);
}

static void log_once(sql_source *source, GError *error)
{
    secret_hide(&error->message, source->source.settings->secrets, NULL);
    if (g_strcmp0(source->last_logged, error->message) != 0)
        log_line("source \"%s\": %s", source->source.settings->name, error->message);
    g_free(source->last_logged);
    source->last_logged = g_strdup(error->message);
}

/* What somebody's database says may name its hosts, users or data, so that goes to the log alone.
 */
static void report(sql_source *source, GError *error, diag **problem)
{

    if (error->code == ERROR_TOO_COSTLY) {
        diag_set(problem, DIAG_TOO_MANY_MASKS, NULL, "%s", error->message);
    } else if (source->address.access == DB_READ_STORE && !is_unreachable(error)) {
        log_once(source, error);
        diag_set(problem, DIAG_SYSTEM, NULL, "%s", error->message);
    } else {
        log_once(source, error);
        diag_set(problem, is_unreachable(error) ? DIAG_UNAVAILABLE : DIAG_SYSTEM, NULL,
                 "the database %s; srugate's log says why",
                 is_unreachable(error) ? "cannot be reached" : "has failed");
    }
}

static listing copy_listing(const listing *found)
{
    if (found->ids)
        g_array_ref(found->ids);
    return *found;
}

static bool restart(void *context)
{
    sql_job *job = context;
    if (job->is_cancelled || job->has_worked)
        return false;
    g_clear_error(&job->error);
    g_clear_pointer(&job->found.ids, g_array_unref);
    job->found = copy_listing(&job->search->found);
    batch_clear(&job->batch);
    job->size = 0;
    report_size(job);
    job->must_stop = false;
    job->search->cursor.is_queued = true;
    return true;
}

static void finish(void *context)
{
    g_autofree sql_job *job = context;
    sql_search *search = job->search;
    ((sql_source *)search->cursor.source)->jobs--;
    if (!job->is_cancelled) {
        search->job = NULL;
        if (job->error)
            report((sql_source *)search->cursor.source, job->error, &job->batch.problem);
        if (!job->batch.problem) {
            search->cursor.memory += job->found.memory - search->found.memory;
            g_clear_pointer(&search->found.ids, g_array_unref);
            search->found = copy_listing(&job->found);
        }
        job->done(job->context, &job->batch);
    }
    batch_clear(&job->batch);
    g_clear_error(&job->error);
    g_clear_pointer(&job->found.ids, g_array_unref);
    sql_release(&search->cursor);
}

void sql_submit(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context)
{
    sql_search *search = (sql_search *)cursor;
    search->job = g_new(sql_job, 1);
    *search->job = (sql_job){
        .search = g_rc_box_acquire(search),
        .start = start,
        .count = count,
        .found = copy_listing(&search->found),
        .deadline = cursor->deadline,
        .done = done,
        .context = context,
    };
    cursor->is_queued = true;
    ((sql_source *)cursor->source)->jobs++;
    search->job->on_worker = workers_order(
        ((sql_source *)cursor->source)->workers,
        &(work_order){cursor->caller, work, finish, search->job, &search->job->must_stop, restart});
}

void sql_cancel(cursor *cursor)
{
    sql_job *job = g_steal_pointer(&((sql_search *)cursor)->job);
    job->is_cancelled = true;
    job->must_stop = true;
    workers_withdraw(job->on_worker);
}

static void clear_search(void *data)
{
    sql_search *search = data;
    arena_free(search->arena);
    g_clear_pointer(&search->wanted, keywords_free);
    g_clear_pointer(&search->found.ids, g_array_unref);
    g_free(search->cursor.native);
}

void sql_release(cursor *cursor)
{
    g_rc_box_release_full(cursor, clear_search);
}

source_load sql_load(source *source)
{
    const sql_source *self = (const sql_source *)source;
    size_t busy = MIN(self->jobs, source->settings->connections);
    size_t open = busy + g_async_queue_length(self->idle);
    return (source_load){MIN(open, source->settings->connections), busy, self->jobs - busy};
}

sql_search *sql_search_new(source *source, const source_query *asked, condition_scope scope,
                           diag **problem)
{
    sql_search *search = g_rc_box_new0(sql_search);
    search->cursor.source = source;
    search->arena = arena_new();
    search->order = asked->order;
    if (asked->is_scan)
        return search;
    search->condition = condition_of(search->arena, asked->query, scope, problem);
    if (!search->condition) {
        sql_release(&search->cursor);
        return NULL;
    }
    search->wanted = keywords_of(asked->query);
    return search;
}

cursor *sql_search_finish(sql_search *search, char *native)
{
    search->cursor.native = native;
    search->cursor.memory =
        sizeof *search + KEYWORDS_MEMORY + arena_size(search->arena) + strlen(native);
    return &search->cursor;
}
