/* Shares a scarce resource, such as threads or sessions, fairly among callers. A caller is the name
 * of the client for whom a job is done. The queue's capacity is how many jobs may run at once.
 *
 * The next job to start belongs to the caller that has the fewest running. So one caller can use
 * the whole capacity while nobody else waits. Between callers with equally many, a job that can
 * still meet its deadline goes first. Otherwise an overloaded queue would run only jobs that are
 * about to time out.
 *
 * Every function that adds, removes or puts back a job, and fair_queue_resize(), may call
 * `start_now` before it returns, for any caller's job. */
#pragma once

#include "base/io/loop.h"

#include <stddef.h>

typedef struct fair_queue fair_queue;

/* One piece of work. Its owner embeds it, and sets `owner`, `deadline` and `can_restart`. */
typedef struct {
    void *owner;
    milliseconds deadline; /* 0 if it has none */
    bool can_restart;      /* only such a job is ever interrupted */

    /* The queue sets the rest. A late job waits, and is not expected to meet its deadline. */
    enum { FAIR_JOB_WAITING, FAIR_JOB_LATE, FAIR_JOB_RUNNING } state;
    struct fair_caller *caller;
    GList link;
    milliseconds since; /* when it began to wait, or to run */
} fair_job;

typedef struct {
    /* Starts a job, and is given the job's owner. */
    loop_fn *start_now;
    /* Is called from the loop to ask a job's owner to stop. The owner then puts the job back or
     * removes it, at once or later. If this is NULL, no job is interrupted. */
    loop_fn *interrupt;
    /* A job that has waited this long interrupts a caller that has at least two more jobs running
     * than its own caller has. If A runs four jobs and B waits with four, each ends up running
     * two. */
    milliseconds interrupt_after;
    /* If no job can be interrupted and the waiting job's caller has none running, the job starts
     * anyway. The capacity may be exceeded by this many such jobs. */
    size_t spare_capacity;
} fair_queue_options;

fair_queue *fair_queue_new(loop *loop, size_t capacity, fair_queue_options options);

/* Every job must have been removed. */
void fair_queue_free(fair_queue *queue);

/* The capacity may be 0. Jobs that are already running go on. */
void fair_queue_resize(fair_queue *queue, size_t capacity);

/* Jobs whose `caller` is NULL count as the jobs of one caller. */
void fair_queue_add(fair_queue *queue, fair_job *job, const char *caller);

/* Removes a job that ran to its end, and learns from it how long jobs usually take. */
void fair_queue_finish(fair_queue *queue, fair_job *job);

/* Removes a job, running or waiting, without learning from it. */
void fair_queue_remove(fair_queue *queue, fair_job *job);

/* Removes a job that is given up here but may go on at the other end, such as a search at a target.
 * A running job counts against its caller and the capacity until `interrupt_after` has passed since
 * it started. Otherwise a caller could flood a target by starting and abandoning jobs. */
void fair_queue_abandon(fair_queue *queue, fair_job *job);

/* Makes an interrupted job wait again, ahead of its caller's other jobs. */
void fair_queue_put_back(fair_queue *queue, fair_job *job);

size_t fair_queue_running(const fair_queue *queue);
size_t fair_queue_waiting(const fair_queue *queue);

/* Returns how many jobs the caller has, running or waiting. */
size_t fair_queue_count_of(const fair_queue *queue, const char *caller);
