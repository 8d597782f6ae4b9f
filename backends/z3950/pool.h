/* A target's sessions: never more than its cap, handed out in order of asking.
 * Under overload, those who could no longer finish in time are passed over. Otherwise every session
 * would go to a search that is about to be cut off. */
#pragma once

#include "backends/source.h"
#include "backends/z3950/session.h"

typedef struct pool pool;

/* A place in the queue, which the caller keeps. */
typedef struct {
    void (*ready)(void *owner, session *session);
    void *owner; /* gets the session that holds its result set, if that one is free */
    milliseconds deadline;
    GList link;
    bool is_late;
} pool_claim;

pool *pool_new(loop *loop, const z_address *address, size_t cap, size_t max_message);

/* Every session must have been given back. */
void pool_free(pool *pool);

/* Calls `ready`, perhaps at once, unless the claim is withdrawn. */
void pool_acquire(pool *pool, pool_claim *claim);
void pool_withdraw(pool *pool, pool_claim *claim);
void pool_release(pool *pool, session *session);

/* See the back end's `load` and `allow`. */
source_load pool_load(const pool *pool);
void pool_allow(pool *pool, size_t cap);

/* Call it before an owner's memory is freed. */
void pool_forget(pool *pool, const void *owner);
