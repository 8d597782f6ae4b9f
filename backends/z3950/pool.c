#include "backends/z3950/pool.h"

typedef struct {
    session *session;
    const void *borrower; /* the last, whose result set it may hold; or NULL */
    milliseconds lent;
    GList link; /* among the free, while its data is set */
} slot;

struct pool {
    loop *loop;
    const z_address *address;
    size_t cap;
    size_t max_message;
    GHashTable *slots;     /* by session */
    GHashTable *borrowers; /* the slot that each had last */
    GQueue free; /* those that nobody may return to, and then the one that has rested longest */
    GQueue waiting;
    GQueue too_late;
    milliseconds usual; /* how long one is kept, on a moving average */
};

static void free_slot(void *data)
{
    session_free(((slot *)data)->session);
    g_free(data);
}

pool *pool_new(loop *loop, const z_address *address, size_t cap, size_t max_message)
{
    pool *self = g_new(pool, 1);
    *self = (pool){.loop = loop,
                   .address = address,
                   .cap = cap,
                   .max_message = max_message,
                   .slots = g_hash_table_new_full(NULL, NULL, NULL, free_slot),
                   .borrowers = g_hash_table_new(NULL, NULL)};
    return self;
}

void pool_free(pool *pool)
{
    g_hash_table_unref(pool->borrowers);
    g_hash_table_unref(pool->slots);
    g_free(pool);
}

void pool_forget(pool *pool, const void *owner)
{
    slot *last = g_hash_table_lookup(pool->borrowers, owner);
    if (!last)
        return;
    g_hash_table_remove(pool->borrowers, owner);
    last->borrower = NULL;
    session_set_owner(last->session, NULL);
    if (last->link.data) {
        g_queue_unlink(&pool->free, &last->link);
        g_queue_push_head_link(&pool->free, &last->link);
    }
}

static void lend(pool *self, const pool_claim *claim, slot *chosen)
{
    if (chosen->borrower != claim->owner) {
        pool_forget(self, chosen->borrower);
        pool_forget(self, claim->owner);
        chosen->borrower = claim->owner;
        g_hash_table_insert(self->borrowers, claim->owner, chosen);
    }
    chosen->lent = loop_now(self->loop);
    claim->ready(claim->owner, chosen->session);
}

static size_t count(const pool *self)
{
    return g_hash_table_size(self->slots);
}

static slot *add_slot(pool *self)
{
    slot *fresh = g_new0(slot, 1);
    fresh->session = session_new(self->loop, self->address, self->max_message);
    g_hash_table_insert(self->slots, fresh->session, fresh);
    return fresh;
}

static void remove_slot(pool *self, const slot *unwanted)
{
    g_hash_table_remove(self->borrowers, unwanted->borrower);
    g_hash_table_remove(self->slots, unwanted->session);
}

/* An open one, or NULL. Opening a session costs the target more than repeating a search later. */
static slot *take_free(pool *self, const void *owner)
{
    while (self->free.head) {
        slot *own = g_hash_table_lookup(self->borrowers, owner);
        slot *next = own && own->link.data ? own : self->free.head->data;
        g_queue_unlink(&self->free, &next->link);
        next->link.data = NULL;
        if (session_is_open(next->session))
            return next;
        remove_slot(self, next);
    }
    return NULL;
}

void pool_acquire(pool *pool, pool_claim *claim)
{
    slot *found = take_free(pool, claim->owner);
    if (found) {
        lend(pool, claim, found);
    } else if (count(pool) < pool->cap) {
        lend(pool, claim, add_slot(pool));
    } else {
        claim->link = (GList){.data = claim};
        claim->is_late = false;
        g_queue_push_tail_link(&pool->waiting, &claim->link);
    }
}

void pool_withdraw(pool *pool, pool_claim *claim)
{
    g_queue_unlink(claim->is_late ? &pool->too_late : &pool->waiting, &claim->link);
}

/* If none has time enough, the one with the most may yet be lucky. */
static pool_claim *next_claim(pool *self)
{
    for (GList *link; (link = g_queue_pop_head_link(&self->waiting));) {
        pool_claim *claim = link->data;
        if (claim->deadline - loop_now(self->loop) >= self->usual + self->usual / 2)
            return claim;
        claim->is_late = true;
        g_queue_push_tail_link(&self->too_late, link);
    }
    const GList *link = g_queue_pop_tail_link(&self->too_late);
    return link ? link->data : NULL;
}

void pool_release(pool *pool, session *session)
{
    slot *returned = g_hash_table_lookup(pool->slots, session);
    if (session_is_open(session))
        pool->usual += (loop_now(pool->loop) - returned->lent - pool->usual) / 4;
    if (count(pool) > pool->cap) {
        remove_slot(pool, returned);
        return;
    }
    const pool_claim *claim = next_claim(pool);
    if (claim) {
        lend(pool, claim, returned);
    } else {
        returned->link.data = returned;
        g_queue_push_tail_link(&pool->free, &returned->link);
    }
}

source_load pool_load(const pool *pool)
{
    size_t busy = count(pool) - pool->free.length;
    source_load load = {busy, busy, pool->waiting.length + pool->too_late.length};
    for (const GList *link = pool->free.head; link; link = link->next)
        load.open += session_is_open(((const slot *)link->data)->session);
    return load;
}

void pool_allow(pool *pool, size_t cap)
{
    pool->cap = cap;
    while (count(pool) > cap && pool->free.head)
        remove_slot(pool, g_queue_pop_head_link(&pool->free)->data);
    for (const pool_claim *claim; count(pool) < cap && (claim = next_claim(pool));)
        lend(pool, claim, add_slot(pool));
}
