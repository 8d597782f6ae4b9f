#include "gateway/search/incoming_replies.h"

enum { SMALL = 64 * 1024 };

void incoming_count(incoming_replies *all, incoming_reply *reply, const char *caller, size_t bytes)
{
    if (reply->giving_up)
        return;
    if (bytes <= SMALL) {
        memory_usage_remove(&reply->memory);
        return;
    }
    reply->memory.owner = reply;
    memory_usage_set(&all->memory, &reply->memory, caller, bytes);

    /* A reply that is larger than the limit may still come in, as long as it is the only one. */
    while (all->memory.total > all->limits->buffer_memory) {
        incoming_reply *largest =
            memory_usage_largest_item(memory_usage_heaviest(&all->memory))->owner;
        if (largest->memory.amount == all->memory.total)
            return;
        memory_usage_remove(&largest->memory);
        largest->giving_up = timer_new(all->loop, largest->give_up, largest->context);
        timer_start(largest->giving_up, 0);
    }
}

void incoming_forget(incoming_reply *reply)
{
    memory_usage_remove(&reply->memory);
    g_clear_pointer(&reply->giving_up, timer_free);
}
