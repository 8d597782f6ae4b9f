/* What the back ends on SQL share. Each fetch is a job on the source's own workers, in one
 * transaction, so a busy database delays no other. There is a worker for each connection allowed.
 */
#pragma once

#include "backends/source.h"
#include "backends/sql/address.h"
#include "base/io/workers.h"
#include "cql/keywords.h"

typedef struct sql_job sql_job;

typedef struct {
    source source;
    db_address address;
    /* On a worker: fills the job's batch. */
    bool (*answer)(sql_job *job, db *db, GError **error);
    workers *workers;
    GAsyncQueue *idle; /* connections */
    /* These are the loop's. */
    size_t jobs;
    char *last_logged;
    char *harvest_failure; /* of the last scheduled one, which a busy store cannot note */
} sql_source;

/* A search's hits, or the first of them. They are listed once, so that changes cannot move them. */
typedef struct {
    GArray *ids; /* NULL until it has searched; never changed afterwards */
    size_t hits;
    size_t memory;
    gint64 identity; /* of the store */
    size_t ranked;   /* a store's hits after these may yet change places */
} listing;

/* It is counted by reference, since a cancelled job may outlive the cursor. */
typedef struct {
    cursor cursor;
    /* These never change, so workers can read them. */
    arena *arena;
    const condition *condition;
    keywords *wanted;
    sort_order order;
    const struct store_scan *scan;
    /* These are the loop's. */
    listing found;
    sql_job *job;
} sql_search;

struct sql_job {
    sql_search *search;
    size_t start; /* for a scan, these are the numbers of terms before and after */
    size_t count;
    listing found; /* the search's, or a new one in its place */
    batch batch;
    atomic_size_t size; /* of the records that it has read */

    milliseconds deadline;
    worker_job *on_worker;
    atomic_bool must_stop; /* since it is cancelled, or another caller needs its worker */
    bool is_cancelled;
    bool has_worked;
    GError *error;
    batch_fn *done;
    void *context;
};

/* Connects once, and lets `inspect` look at the database. With none, it does not connect. One that
 * cannot be reached is only logged, as is a broken store. The source's `source`, `address` and
 * `answer` have been set. */
bool sql_source_start(sql_source *source, loop *loop,
                      bool (*inspect)(sql_source *source, db *db, GError **error), GError **error);
void sql_source_stop(sql_source *source);

/* On any thread: calls `use` in a transaction that only reads. It may be called again, if its
 * connection turns out to have been closed, or after ERROR_TRY_AGAIN. */
typedef bool sql_use_fn(void *context, db *db, GError **error);
bool sql_source_use(sql_source *source, db_limit limit, sql_use_fn *use, void *context,
                    GError **error);

/* NULL if the question cannot be asked of that scope. A scan is left to the caller, as is `native`.
 */
sql_search *sql_search_new(source *source, const source_query *asked, condition_scope scope,
                           diag **problem);
cursor *sql_search_finish(sql_search *search, char *native);

/* The position of the job's next record. */
size_t sql_job_position(const sql_job *job);

/* How many records to read next, up to position `last`. It goes by the size of those before, so a
 * batch of large ones stays small. 0 when the batch is complete, or is full and so `has_more`. */
size_t sql_job_next_count(sql_job *job, size_t last);

/* On its worker: counts a record that the job has read and holds. */
void sql_job_add_size(sql_job *job, size_t bytes);

/* For the back ends' tables. */
void sql_submit(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context);
void sql_cancel(cursor *cursor);
void sql_release(cursor *cursor);
source_load sql_load(source *source);
