#include "backends/sql/jobs.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/secret.h"

#include <string.h>

enum { OPENING_TIMEOUT_MS = 3000 };

static bool is_unreachable(const GError *error)
{
    return g_error_matches(error, SRUGATE_ERROR, ERROR_UNREACHABLE);
}

static sql_source *source_of(const sql_search *search)
{
    return (sql_source *)search->cursor.source;
}

db_limit sql_source_opening_limit(const sql_source *source)
{
    return db_limit_in(MIN(source->source.settings->timeout, OPENING_TIMEOUT_MS), NULL);
}

bool sql_source_opens_despite(sql_source *source, GError *fault, bool may_pass, GError **error)
{
    const source_settings *settings = source->source.settings;
    secret_hide(&fault->message, settings->secrets, NULL);
    if (!is_unreachable(fault) && !may_pass) {
        g_propagate_error(error, fault);
        return false;
    }
    log_line(is_unreachable(fault) ? "%s cannot be reached now, so it has not been checked: %s"
                                   : "%s is down: %s",
             settings->where, fault->message);
    source->last_logged = g_strdup(fault->message);
    g_error_free(fault);
    return true;
}

void sql_source_clear(sql_source *source)
{
    workers_free(source->workers);
    db_pool_free(source->pool);
    g_free(source->source.harvest_failure);
    g_free(source->last_logged);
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
        workers_post(source_of(job->search)->workers, report_size, job);
}

static sql_hits share_hits(const sql_hits *found)
{
    if (found->ids)
        g_array_ref(found->ids);
    return *found;
}

void sql_job_reset(sql_job *job)
{
    g_clear_pointer(&job->found.ids, g_array_unref);
    job->found = share_hits(&job->found_before);
    batch_clear(&job->batch);
    job->batch = batch_empty();
    job->size = 0;
}

static void work(void *context)
{
    sql_job *job = context;
    job->search->cursor.is_queued = false;
    db_limit limit = {job->deadline, &job->must_stop};
    job->has_worked = !job->must_stop && source_of(job->search)->answer(job, limit, &job->error);
}

/* A message that is the same as the last one is not logged again. */
static void log_once(sql_source *source, GError *error)
{
    secret_hide(&error->message, source->source.settings->secrets, NULL);
    if (g_strcmp0(source->last_logged, error->message) != 0)
        log_line("source \"%s\": %s", source->source.settings->name, error->message);
    g_free(source->last_logged);
    source->last_logged = g_strdup(error->message);
}

static void report(sql_source *source, GError *error, diag **problem)
{
    if (error->code == ERROR_TOO_COSTLY) {
        diag_set(problem, DIAG_TOO_MANY_MASKS, NULL, "%s", error->message);
    } else if (source->shows_errors && !is_unreachable(error)) {
        log_once(source, error);
        diag_set(problem, DIAG_SYSTEM, NULL, "%s", error->message);
    } else {
        log_once(source, error);
        diag_set(problem, is_unreachable(error) ? DIAG_UNAVAILABLE : DIAG_SYSTEM, NULL,
                 "the database %s; srugate's log says why",
                 is_unreachable(error) ? "cannot be reached" : "has failed");
    }
}

/* Makes a job that has had to give up its worker ready for another turn. It returns false if the
 * job should finish instead. */
static bool restart(void *context)
{
    sql_job *job = context;
    if (job->is_cancelled || job->has_worked)
        return false;
    g_clear_error(&job->error);
    batch_discard(&job->batch, job->search->cursor.tasks);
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
    source_of(search)->jobs--;
    if (!job->is_cancelled) {
        search->job = NULL;
        if (job->error)
            report(source_of(search), job->error, &job->batch.problem);
        if (!job->batch.problem) {
            search->cursor.memory += job->found.memory - search->found.memory;
            g_clear_pointer(&search->found.ids, g_array_unref);
            search->found = share_hits(&job->found);
            search->cursor.counts_every_facet = job->found.counts_every_facet;
        }
        job->done(job->context, &job->batch);
    }
    batch_discard(&job->batch, search->cursor.tasks);
    g_clear_error(&job->error);
    g_clear_pointer(&job->found_before.ids, g_array_unref);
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
        .found_before = share_hits(&search->found),
        .found = share_hits(&search->found),
        .deadline = cursor->deadline,
        .done = done,
        .context = context,
    };
    cursor->is_queued = true;
    source_of(search)->jobs++;
    search->job->on_worker = workers_start_job(
        source_of(search)->workers, &(worker_job_spec){cursor->caller, work, finish, search->job,
                                                       &search->job->must_stop, restart});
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
    if (search->asked)
        cql_query_unref((cql_query *)search->asked);
    g_clear_pointer(&search->found.ids, g_array_unref);
    g_free(search->cursor.native);
}

void sql_release(cursor *cursor)
{
    g_rc_box_release_full(cursor, clear_search);
}

source_usage sql_usage(source *source)
{
    const sql_source *self = (const sql_source *)source;
    size_t busy = MIN(self->jobs, source->settings->connections);
    size_t open = busy + db_pool_idle_count(self->pool);
    return (source_usage){MIN(open, source->settings->connections), busy, self->jobs - busy};
}

sql_search *sql_search_new(source *source, const source_query *asked)
{
    sql_search *search = g_rc_box_new0(sql_search);
    search->cursor.source = source;
    search->arena = arena_new();
    search->order = asked->order;
    search->facets = asked->facets;
    const sql_search *listed = (const sql_search *)asked->listed;
    if (listed && listed->cursor.source == source && listed->order.count == 0)
        search->found = share_hits(&listed->found);
    return search;
}

cursor *sql_search_finish(sql_search *search, char *native)
{
    search->cursor.native = native;
    search->cursor.memory = sizeof *search + arena_size(search->arena) + strlen(native) +
                            (search->asked ? arena_size(search->asked->arena) : 0);
    return &search->cursor;
}
