#include "backends/z3950/pool.h"

struct pool {
    loop *loop;
    const z_address *address;
    size_t cap;
    size_t max_message;
    GPtrArray *sessions;
    GQueue free; /* the one that has rested longest comes first */
    GQueue waiting;
    GQueue too_late;
    GHashTable *lent;   /* when each session was last handed out */
    milliseconds usual; /* how long one is kept, on a moving average */
};

static void lend(pool *self, const pool_claim *claim, session *session)
{
    g_hash_table_insert(self->lent, session, GSIZE_TO_POINTER(loop_now(self->loop)));
    claim->ready(claim->owner, session);
}

pool *pool_new(loop *loop, const z_address *address, size_t cap, size_t max_message)
{
    pool *self = g_new(pool, 1);
    *self = (pool){.loop = loop,
                   .address = address,
                   .cap = cap,
                   .max_message = max_message,
                   .lent = g_hash_table_new(NULL, NULL),
                   .sessions = g_ptr_array_new_with_free_func((GDestroyNotify)session_free)};
    return self;
}

void pool_free(pool *pool)
{
    g_queue_clear(&pool->free);
    g_hash_table_unref(pool->lent);
    g_ptr_array_unref(pool->sessions);
    g_free(pool);
}

/* Opening a session costs the target more than repeating some other search later. */
static int fitness(const session *candidate, const void *owner)
{
    if (!session_is_open(candidate))
        return 0;
    return session_owner(candidate) == owner ? 3 : session_owner(candidate) ? 1 : 2;
}

static session *take_free(pool *self, const void *owner)
{
    GList *best = self->free.head;
    for (GList *link = best; link; link = link->next)
        if (fitness(link->data, owner) > fitness(best->data, owner))
            best = link;
    session *chosen = best->data;
    g_queue_delete_link(&self->free, best);
    return chosen;
}

static session *add_session(pool *self)
{
    session *fresh = session_new(self->loop, self->address, self->max_message);
    g_ptr_array_add(self->sessions, fresh);
    return fresh;
}

static void remove_session(pool *self, session *session)
{
    g_hash_table_remove(self->lent, session);
    g_ptr_array_remove_fast(self->sessions, session);
}

void pool_acquire(pool *pool, pool_claim *claim)
{
    if (pool->free.head) {
        lend(pool, claim, take_free(pool, claim->owner));
    } else if (pool->sessions->len < pool->cap) {
        lend(pool, claim, add_session(pool));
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
    milliseconds kept = loop_now(pool->loop) -
                        (milliseconds)GPOINTER_TO_SIZE(g_hash_table_lookup(pool->lent, session));
    if (session_is_open(session))
        pool->usual += (kept - pool->usual) / 4;
    if (pool->sessions->len > pool->cap) {
        remove_session(pool, session);
        return;
    }
    const pool_claim *claim = next_claim(pool);
    if (claim)
        lend(pool, claim, session);
    else
        g_queue_push_tail(&pool->free, session);
}

source_load pool_load(const pool *pool)
{
    size_t busy = pool->sessions->len - pool->free.length;
    source_load load = {busy, busy, pool->waiting.length + pool->too_late.length};
    for (const GList *link = pool->free.head; link; link = link->next)
        load.open += session_is_open(link->data);
    return load;
}

void pool_allow(pool *pool, size_t cap)
{
    pool->cap = cap;
    while (pool->sessions->len > cap && pool->free.head)
        remove_session(pool, g_queue_pop_head(&pool->free));
    for (const pool_claim *claim; pool->sessions->len < cap && (claim = next_claim(pool));)
        lend(pool, claim, add_session(pool));
}

void pool_forget(pool *pool, const void *owner)
{
    for (guint i = 0; i < pool->sessions->len; i++)
        if (session_owner(pool->sessions->pdata[i]) == owner)
            session_set_owner(pool->sessions->pdata[i], NULL);
}
