/* Limits the memory of replies that are still coming in from sources, and so belong to no result
 * set yet. Together they may take `buffer-memory`. Beyond that, the caller who has the most loses
 * its largest reply. */
#pragma once

#include "base/memory_usage.h"
#include "gateway/config/config.h"

typedef struct {
    loop *loop;
    const config_limits *limits;
    memory_usage memory;
} incoming_replies;

/* One reply. Its owner embeds it, zeroes it, and sets `give_up` and `context`. */
typedef struct {
    loop_fn *give_up; /* is called later, from the loop, if the reply has to be dropped */
    void *context;
    memory_usage_item memory;
    timer *giving_up; /* NULL unless `give_up` is about to be called */
} incoming_reply;

/* Records how many bytes the reply takes now. A reply of up to 64 KiB is not counted. */
void incoming_count(incoming_replies *all, incoming_reply *reply, const char *caller, size_t bytes);

/* Stops counting the reply. `give_up` is not called after this. */
void incoming_forget(incoming_reply *reply);
