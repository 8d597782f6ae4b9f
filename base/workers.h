/* A pool of threads for work that would block the loop. */
#pragma once

#include "base/loop.h"

typedef struct workers workers;

workers *workers_new(loop *loop, size_t threads);

/* Waits for all submitted work, and calls its `finish`. Cancel what you can first. */
void workers_free(workers *workers);

/* How much has been submitted, and has not finished. */
size_t workers_pending(const workers *workers);

/* Calls `work` on a thread, then `finish` on the loop. Both are always called, so `finish` can
 * free the context. To cancel, set a flag in the context that both look at. */
void workers_submit(workers *workers, loop_fn *work, loop_fn *finish, void *context);
