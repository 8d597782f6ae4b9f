/* A pool of threads for work that would block the loop. Callers share the threads as fair_queue.h
 * describes. `finish`, `restart` and posted calls run later, from the loop, except that
 * workers_free() runs those that are left. */
#pragma once

#include "base/io/loop.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct workers workers;
typedef struct worker_job worker_job;

workers *workers_new(loop *loop, size_t threads);

/* Makes a pool whose jobs can be interrupted. See fair_queue_options for the last two arguments. */
workers *workers_new_interruptible(loop *loop, size_t threads, milliseconds interrupt_after,
                                   size_t spare_threads);

/* Makes a pool for jobs that the loop could do itself, had it the time. Its threads have the loop's
 * priority, and each has a few jobs queued, so that it need not wait for the loop between them. */
workers *workers_new_for_loop(loop *loop, size_t threads);

/* Whether a job that started now would have to wait for the loop to hand it over. */
bool workers_are_full(const workers *workers);

/* Blocks until every job has run and its `finish` has been called. Cancel what you can first. */
void workers_free(workers *workers);

/* Returns how many of the caller's jobs are waiting or running. */
size_t workers_pending_for(const workers *workers, const char *caller);

typedef struct {
    const char *caller; /* NULL for the program's own work */
    loop_fn *work;      /* runs on a thread */
    loop_fn *finish;    /* then runs on the loop. It is always called, so it can free the context */
    void *context;

    /* Work that can be interrupted and begun again sets `must_stop` and `restart`. The pool sets
     * the flag when another caller needs the thread. Once `work` has returned, the pool calls
     * `restart`: if that returns true, the job waits for a new turn instead of finishing. */
    atomic_bool *must_stop;
    bool (*restart)(void *context);
} worker_job_spec;

/* The job is valid until its `finish` is called. To cancel it, set a flag in the context that
 * `work` and `finish` both look at, and call workers_withdraw(). */
worker_job *workers_start_job(workers *workers, const worker_job_spec *spec);

/* If the job is still waiting for a thread, its `work` is skipped. Its `finish` is called later in
 * either case. Call this at most once for a job. */
void workers_withdraw(worker_job *job);

/* Calls `fire` later, from the loop. Any thread may call this. What a job's `work` posts is called
 * before that job's `finish`. */
void workers_post(workers *workers, loop_fn *fire, void *context);

/* Calls workers_start_job() for the program's own work, which belongs to no caller. */
void workers_submit(workers *workers, loop_fn *work, loop_fn *finish, void *context);
