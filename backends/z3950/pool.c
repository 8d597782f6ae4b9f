#include "backends/z3950/pool.h"

typedef struct pool_slot {
    session *session;
    const void *borrower; /* the last, whose result set it may hold; or NULL */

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
    fair_queue *queue;
};

static void free_slot(void *data)
{
    session_free(((slot *)data)->session);
    g_free(data);
}

static void lend(void *context);
static void interrupt(void *context);

pool *pool_new(loop *loop, const z_address *address, const source_settings *settings,
               size_t max_message)
{
    pool *self = g_new(pool, 1);
    *self = (pool){.loop = loop,
                   .address = address,
                   .cap = settings->connections,
                   .max_message = max_message,
                   .slots = g_hash_table_new_full(NULL, NULL, NULL, free_slot),
                   .borrowers = g_hash_table_new(NULL, NULL),
                   .queue =
                       fair_queue_new(loop, settings->connections,
                                      (fair_rules){lend, interrupt, source_patience(settings), 0})};
    return self;
}

void pool_free(pool *pool)
{
    fair_queue_free(pool->queue);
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

static void lend(void *context)
{
    pool_claim *claim = context;
    pool *self = claim->pool;
    slot *chosen = take_free(self, claim->owner);
    claim->slot = chosen ? chosen : add_slot(self);
    if (claim->slot->borrower != claim->owner) {
        pool_forget(self, claim->slot->borrower);
        pool_forget(self, claim->owner);
        claim->slot->borrower = claim->owner;
        g_hash_table_insert(self->borrowers, claim->owner, claim->slot);
    }
    claim->ready(claim->owner, claim->slot->session);
}

static void take_back(pool *self, slot *returned)
{
    if (count(self) > self->cap) {
        remove_slot(self, returned);
    } else {
        returned->link.data = returned;
        g_queue_push_tail_link(&self->free, &returned->link);
    }
}

static void interrupt(void *context)
{
    pool_claim *claim = context;
    session_close(claim->slot->session);
    take_back(claim->pool, g_steal_pointer(&claim->slot));
    claim->interrupted(claim->owner);
    fair_queue_put_back(claim->pool->queue, &claim->ticket);
}

void pool_acquire(pool *pool, pool_claim *claim, const char *caller)
{
    claim->pool = pool;
    claim->ticket = (fair_ticket){claim, claim->deadline, .can_restart = true};
    fair_queue_add(pool->queue, &claim->ticket, caller);
}

void pool_release(pool_claim *claim)
{
    bool has_worked = session_is_open(claim->slot->session);
    take_back(claim->pool, g_steal_pointer(&claim->slot));
    (has_worked ? fair_queue_finish : fair_queue_remove)(claim->pool->queue, &claim->ticket);
}

void pool_abandon(pool_claim *claim)
{
    if (claim->slot) {
        session_close(claim->slot->session);
        take_back(claim->pool, g_steal_pointer(&claim->slot));
    }
    fair_queue_abandon(claim->pool->queue, &claim->ticket);
}

source_load pool_load(const pool *pool)
{
    size_t busy = count(pool) - pool->free.length;
    source_load load = {busy, busy, fair_queue_waiting(pool->queue)};
    for (const GList *link = pool->free.head; link; link = link->next)
        load.open += session_is_open(((const slot *)link->data)->session);
    return load;
}

void pool_allow(pool *pool, size_t cap)
{
    pool->cap = cap;
    while (count(pool) > cap && pool->free.head)
        remove_slot(pool, g_queue_pop_head_link(&pool->free)->data);
    fair_queue_resize(pool->queue, cap);
}
