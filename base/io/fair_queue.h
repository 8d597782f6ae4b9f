/* A few slots, such as threads or sessions, that callers share.
 *
 * A free slot goes to the caller that has the fewest, so one caller can have them all while nobody
 * else waits. Among equals, those who could no longer finish in time are passed over. Otherwise,
 * under overload, every slot would go to work that is about to be cut off. */

#pragma once

#include "base/io/loop.h"

#include <stddef.h>

typedef struct fair_queue fair_queue;

/* One piece of work. Its owner keeps it, and sets the first three. */
typedef struct {
    void *owner;
    milliseconds deadline; /* or 0 */
    bool can_restart;      /* so it may be interrupted */

    enum { TICKET_WAITING, TICKET_LATE, TICKET_RUNNING } state;
    struct fair_caller *caller;
    GList link;
    milliseconds since;

} fair_ticket;

typedef struct {
    loop_fn *start; /* both are given the ticket's owner */
    /* Asks it to stop. It then calls fair_queue_put_back(), or ends, now or later. */
    loop_fn *interrupt;
    /* A caller that has waited this long interrupts one that has at least two slots more. */
    milliseconds patience;
    /* If there is none, and it has no slot at all, it gets one of these further slots. */
    size_t spare_slots;
} fair_rules;

fair_queue *fair_queue_new(loop *loop, size_t slots, fair_rules rules);

/* Every ticket must have been removed. */
void fair_queue_free(fair_queue *queue);

/* There may be no slots at all. Work that is running goes on. */
void fair_queue_resize(fair_queue *queue, size_t slots);

/* This and the next four may call `start` at once, for any ticket. `caller` may be NULL. */
void fair_queue_add(fair_queue *queue, fair_ticket *ticket, const char *caller);

/* Both take the ticket out. The first also learns from it how long work usually takes. */
void fair_queue_finish(fair_queue *queue, fair_ticket *ticket);
void fair_queue_remove(fair_queue *queue, fair_ticket *ticket);

/* The same for work that is given up here, but may go on at the other end. Its caller keeps the
 * slot until it has had it for the rules' `patience`, or it could begin any amount of such work. */
void fair_queue_abandon(fair_queue *queue, fair_ticket *ticket);

/* Work that was interrupted waits again, first among its caller's. */
void fair_queue_put_back(fair_queue *queue, fair_ticket *ticket);

size_t fair_queue_running(const fair_queue *queue);
size_t fair_queue_waiting(const fair_queue *queue);

/* How many tickets the caller has, running or waiting. */
size_t fair_queue_count_of(const fair_queue *queue, const char *caller);
