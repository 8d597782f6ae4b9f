/* Lets the crawls of one process send one request at a time to a host, in the order of asking. */
#pragma once

#include "base/io/loop.h"

#include <stdatomic.h>

typedef struct host_queue host_queue;

/* There is one for each host's name, and it lasts as long as the process. */
host_queue *host_queue_for(const char *host);

/* Blocks until the host is free, its pause is over, and `delay` has passed since the last request
 * to it ended. It fails if it is cancelled, or would have to wait for more than an hour. */
bool host_queue_enter(host_queue *queue, milliseconds delay, const atomic_bool *cancelled,
                      GError **error);

/* Nobody may enter until the pause has passed. */
void host_queue_leave(host_queue *queue, milliseconds pause);
