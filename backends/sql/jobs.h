/* What the back ends for stores and for tables share. Each fetch is a job that runs in one
 * transaction on the source's own workers, so a busy database delays no other source. */
#pragma once

#include "backends/source.h"
#include "backends/sql/address.h"
#include "cql/sql/condition.h"
#include "db/pool.h"
#include "store/store.h"

typedef struct sql_job sql_job;

/* The back end sets the fields down to `shows_errors`, and the rest to zero. */
typedef struct {
    source source;
    db_pool *pool;
    workers *workers;
    /* Fills the job's batch, on a worker. Each transaction that it begins must first call
     * sql_job_reset(). */
    bool (*answer)(sql_job *job, db_limit limit, GError **error);
    /* Whether clients may see the database's messages. Those of somebody else's database may name
     * its hosts, users or data, so they go only to the log. */
    bool shows_errors;

    /* Only the loop uses the remaining fields. */
    size_t jobs;
    char *last_logged;
} sql_source;

/* A search's hits, or the first of them. They are listed once, so that later changes to the
 * database cannot move them. */
typedef struct {
    GArray *ids; /* It is NULL before the search. It is shared, so a change needs a copy. */
    size_t hits;
    size_t memory;
    store_state state;       /* For a store: that in which they were listed. */
    size_t ranked;           /* For a store: see store_rank(). */
    bool counts_every_facet; /* See `cursor`. */
} sql_hits;

/* The cursor of these back ends. It is counted by reference, since a job that has been cancelled
 * may outlive its release. */
typedef struct {
    cursor cursor;

    /* Workers may read these fields, which never change. */
    arena *arena;
    const condition *condition; /* For a table. */
    const condition *title;     /* For a table: the words that titles are ranked by; or NULL. */
    const struct store_query *query; /* For a store. */
    const cql_query *asked; /* For a store's search: the query that it keeps a reference to. */
    sort_order order;
    facet_selection facets;

    /* Only the loop uses the remaining fields. */
    sql_hits found;
    sql_job *job;
} sql_search;

struct sql_job {
    sql_search *search;
    size_t start;          /* For a scan, it is the number of terms before the starting point. */
    size_t count;          /* For a scan, it is the number of terms from that point on. */
    sql_hits found_before; /* The search's, when the job began. */
    sql_hits found;        /* It starts as that, and replaces the search's if the job succeeds. */
    batch batch;

    /* The remaining fields are for jobs.c alone. */
    atomic_size_t size; /* The bytes of the records that have been read. */
    milliseconds deadline;
    worker_job *on_worker;
    atomic_bool must_stop; /* It has been cancelled, or another caller needs its worker. */
    bool is_cancelled;
    bool has_worked;
    GError *error;
    batch_fn *done;
    void *context;
};

/* How long a back end may spend looking at the database while it opens the source. */
db_limit sql_source_opening_limit(const sql_source *source);

/* Takes over a fault that was found while opening, and says whether the source opens all the same.
 * It does if the database could not be reached, or if the fault `may_pass`; that is then logged. */
bool sql_source_opens_despite(sql_source *source, GError *fault, bool may_pass, GError **error);

/* Waits for the jobs, and frees what the source holds. */
void sql_source_clear(sql_source *source);

/* Begins a translation. The caller sets `condition` or `query`, or else releases it. */
sql_search *sql_search_new(source *source, const source_query *asked);

/* Ends a translation, and takes over `native`. */
cursor *sql_search_finish(sql_search *search, char *native);

/* Forgets what an earlier try has found, since a transaction may be begun again, and then in a
 * store that has been replaced. */
void sql_job_reset(sql_job *job);

/* The position of the job's next record. */
size_t sql_job_position(const sql_job *job);

/* Says how many records to read next, up to position `last`. It goes by the size of those read so
 * far, so that large records are read a few at a time. It gives 0 when the batch is complete, or
 * when it is full, and then sets `has_more`. */
size_t sql_job_next_count(sql_job *job, size_t last);

/* Counts a record that has been read against the memory limit. Call it on the job's worker. */
void sql_job_add_size(sql_job *job, size_t bytes);

/* These are methods for a back end's table. sql_submit() serves as both `fetch` and `scan`. */
void sql_submit(cursor *cursor, size_t start, size_t count, batch_fn *done, void *context);
void sql_cancel(cursor *cursor);
void sql_release(cursor *cursor);
source_usage sql_usage(source *source);
