/* A target's sessions: never more than its cap, and shared among callers as fair_queue.h says. */

#pragma once

#include "backends/source.h"
#include "backends/z3950/session.h"
#include "base/io/fair_queue.h"

typedef struct pool pool;

/* A place in the queue, which its owner keeps. The first four are the owner's to set. */
typedef struct {
    void (*ready)(void *owner, session *session);
    /* Its session has been closed for another caller's sake, and it is waiting again. */
    loop_fn *interrupted;
    void *owner; /* gets the session that holds its result set, if that one is free */
    milliseconds deadline;

    pool *pool;
    fair_ticket ticket;
    struct pool_slot *slot; /* NULL while it waits */
} pool_claim;

pool *pool_new(loop *loop, const z_address *address, const source_settings *settings,
               size_t max_message);

/* Every session must have been given back. */
void pool_free(pool *pool);

/* Calls `ready`, perhaps at once, unless the claim is abandoned first. */
void pool_acquire(pool *pool, pool_claim *claim, const char *caller);

void pool_release(pool_claim *claim);

/* Gives up its place in the queue, or closes its session: see fair_queue_abandon(). */
void pool_abandon(pool_claim *claim);

/* See the back end's `load` and `allow`. */
source_load pool_load(const pool *pool);
void pool_allow(pool *pool, size_t cap);

/* Call it before an owner's memory is freed. */
void pool_forget(pool *pool, const void *owner);
