/* The memory of replies that are still coming in from sources, and so are in no result set yet.
 * Together they may take `buffer-memory`. Past that, the caller who has the most loses its largest.
 */
#pragma once

#include "base/memory_usage.h"
#include "gateway/config/config.h"

typedef struct {
    loop *loop;
    const config_limits *limits;
    memory_usage memory;
} incoming_replies;

/* Its owner keeps it, starts it zeroed, and sets the first two. */
typedef struct {
    loop_fn *give_up; /* called later, from the loop, if it is the one that has to go */
    void *context;
    memory_usage_item memory;
    timer *giving_up; /* or NULL */
} incoming_reply;

/* Says how many bytes the reply takes now. A small one is not counted. */
void incoming_count(incoming_replies *all, incoming_reply *reply, const char *caller, size_t bytes);

/* It is no longer counted, and `give_up` is not called. */
void incoming_forget(incoming_reply *reply);
