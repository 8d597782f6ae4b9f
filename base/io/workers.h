/* A pool of threads for work that would block the loop. Callers share them: see fair_queue.h. */

#pragma once

#include "base/io/loop.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct workers workers;
typedef struct worker_job worker_job;

/* The second is for work that can be interrupted: see fair_rules. */
workers *workers_new(loop *loop, size_t threads);
workers *workers_new_with_rules(loop *loop, size_t threads, milliseconds patience,
                                size_t spare_threads);

/* Waits for all submitted work, and calls its `finish`. Cancel what you can first. */
void workers_free(workers *workers);

/* How much has been submitted, and has not finished: in all, and for one caller. */
size_t workers_pending(const workers *workers);
size_t workers_pending_for(const workers *workers, const char *caller);

typedef struct {
    const char *caller; /* NULL for the program's own work */
    loop_fn *work;      /* on a thread */
    loop_fn *finish;    /* then on the loop. It is always called, so it can free the context */
    void *context;

    /* Work that can be done again sets these two. The flag is set when another caller needs the
     * thread. If `restart` then returns true, the work waits for a new turn and does not finish. */
    atomic_bool *must_stop;
    bool (*restart)(void *context);
} work_order;

/* To cancel, set a flag in the context that `work` and `finish` both look at. */
worker_job *workers_order(workers *workers, const work_order *order);

/* If the job is waiting for a thread, this calls its `finish` at once and never its `work`. */
void workers_withdraw(worker_job *job);

/* For a job's `work`: calls `fire` on the loop, before that job's `finish`. */
void workers_post(workers *workers, loop_fn *fire, void *context);

/* The same as workers_order(), for the program's own work. */
void workers_submit(workers *workers, loop_fn *work, loop_fn *finish, void *context);
