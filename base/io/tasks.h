/* A task is computation that is done for one caller in small steps, so that it holds up no other.
 *
 * A small task runs on the loop, where callers take turns and the sockets are served every few
 * milliseconds. While the loop is busy, small tasks also go to the machine's other cores. A large
 * task always runs on a worker thread, where callers take turns too. So until a task ends, nothing
 * else may touch the data that its steps use.
 *
 * `step`, `done` and `release` are always called later, never from inside the function that is
 * given them. */
#pragma once

#include "base/io/loop.h"

#include <stddef.h>

typedef struct tasks tasks;
typedef struct task task;

/* Returns whether there is more to do. */
typedef bool step_fn(void *context);

/* Give this as the size of a task whose steps may be slow however little data they read. */
#define TASK_ON_WORKER G_MAXSIZE

typedef struct {
    const char *caller;
    size_t size;   /* roughly how many bytes it works on, which decides where it runs */
    step_fn *step; /* or NULL, for a task that only waits for its caller's turn */
    loop_fn *done; /* on the loop, after the last step */
    void *context;
} task_spec;

tasks *tasks_new(loop *loop);

/* Every task must have ended. Any `release` that is still due is called before this returns. */
void tasks_free(tasks *tasks);

task *task_start(tasks *tasks, const task_spec *spec);

/* Ends the task without calling `done`. If a step is running on a worker, it waits for that
 * step. */
void task_cancel(task *task);

/* Ends the task without calling `done`, and without waiting. It calls `release` with the context,
 * from the loop, once no step uses the context any more. */
void task_abandon(task *task, loop_fn *release);

/* Frees data of roughly that size. Small data is freed at once, and large data on another thread,
 * because freeing it would hold up the loop. Any thread may call this. `data` may be NULL. */
void tasks_discard(tasks *tasks, size_t size, GDestroyNotify destroy, void *data);
