/* Computing that is done for a caller, in small steps, so that it holds up nobody else.
 *
 * A small task runs on the loop, where callers take turns and sockets are served every few
 * milliseconds. A large one runs on a worker, where callers take turns too. So while a task is out,
 * nothing else may touch what its steps use. */

#pragma once

#include "base/io/loop.h"

#include <stddef.h>

typedef struct tasks tasks;
typedef struct task task;

/* Returns whether there is more to do. */
typedef bool step_fn(void *context);

/* For steps that may be slow whatever their size. */
#define TASK_ON_WORKER G_MAXSIZE

typedef struct {
    const char *caller;
    size_t size;   /* about how many bytes it goes through. With 0, it stays on the loop */
    step_fn *step; /* or NULL, for a task that only waits for its caller's turn */
    loop_fn *done; /* on the loop, after the last step */
    void *context;
} task_order;

tasks *tasks_new(loop *loop);

/* Every task must be done, cancelled or abandoned. */
void tasks_free(tasks *tasks);

/* It calls nothing before it returns. */
task *task_start(tasks *tasks, const task_order *order);

/* After either, `done` is not called. The first blocks until any step on a worker has ended. The
 * second does not, and instead calls `release` with the context when no step uses it any more. */
void task_cancel(task *task);
void task_abandon(task *task, loop_fn *release);

/* Frees data of about that size: at once, or if it is large on a thread of its own, since that too
 * takes time. Any thread may call it. `data` may be NULL. */
void tasks_discard(tasks *tasks, size_t size, GDestroyNotify destroy, void *data);
