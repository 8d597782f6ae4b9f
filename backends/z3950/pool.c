#include "backends/z3950/pool.h"

typedef struct pooled_session {
    z_session *session;
    const void *last_owner; /* whose result set the session may still hold; or NULL */
    GList link;             /* in the pool's `idle`, while its data is set */
} pooled_session;

struct z_pool {
    loop *loop;
    const z_address *address;
    size_t cap;
    size_t max_message;
    size_t open_count;
    GHashTable *sessions;      /* of pooled_session, by session */
    GHashTable *by_last_owner; /* the pooled_session that each owner had last */
    GQueue idle; /* sessions without a last owner come first, and then the longest idle */
    fair_queue *queue;
};

static void free_pooled(void *data)
{
    z_session_free(((pooled_session *)data)->session);
    g_free(data);
}

static void assign_session(void *context);
static void interrupt(void *context);

z_pool *z_pool_new(loop *loop, const z_address *address, const source_settings *settings,
                   size_t max_message)
{
    z_pool *self = g_new(z_pool, 1);
    *self = (z_pool){.loop = loop,
                     .address = address,
                     .cap = settings->connections,
                     .max_message = max_message,
                     .sessions = g_hash_table_new_full(NULL, NULL, NULL, free_pooled),
                     .by_last_owner = g_hash_table_new(NULL, NULL),
                     .queue =
                         fair_queue_new(loop, settings->connections,
                                        (fair_queue_options){assign_session, interrupt,
                                                             source_interrupt_after(settings), 0})};
    return self;
}

void z_pool_free(z_pool *pool)
{
    fair_queue_free(pool->queue);
    g_hash_table_unref(pool->by_last_owner);
    g_hash_table_unref(pool->sessions);
    g_free(pool);
}

void z_pool_forget(z_pool *pool, const void *owner)
{
    pooled_session *last = g_hash_table_lookup(pool->by_last_owner, owner);
    if (!last)
        return;
    g_hash_table_remove(pool->by_last_owner, owner);
    last->last_owner = NULL;
    z_session_set_owner(last->session, NULL);
    if (last->link.data) {
        g_queue_unlink(&pool->idle, &last->link);
        g_queue_push_head_link(&pool->idle, &last->link);
    }
}

static size_t count(const z_pool *self)
{
    return g_hash_table_size(self->sessions);
}

static pooled_session *add_session(z_pool *self)
{
    pooled_session *fresh = g_new0(pooled_session, 1);
    fresh->session = z_session_new(self->loop, self->address, self->max_message, &self->open_count);
    g_hash_table_insert(self->sessions, fresh->session, fresh);
    return fresh;
}

static void remove_session(z_pool *self, const pooled_session *unwanted)
{
    g_hash_table_remove(self->by_last_owner, unwanted->last_owner);
    g_hash_table_remove(self->sessions, unwanted->session);
}

/* Returns an idle session that is still open, preferably the owner's last; or NULL. It takes
 * another owner's session rather than none, because opening a session costs the target more than
 * repeating that owner's search. */
static pooled_session *take_idle(z_pool *self, const void *owner)
{
    while (self->idle.head) {
        pooled_session *own = g_hash_table_lookup(self->by_last_owner, owner);
        pooled_session *next = own && own->link.data ? own : self->idle.head->data;
        g_queue_unlink(&self->idle, &next->link);
        next->link.data = NULL;
        if (z_session_is_open(next->session))
            return next;
        remove_session(self, next);
    }
    return NULL;
}

static void assign_session(void *context)
{
    z_pool_request *request = context;
    z_pool *self = request->pool;
    const pooled_session *only = self->idle.length == 1 ? g_queue_peek_head(&self->idle) : NULL;
    bool spares_it = request->is_aside && only && only->last_owner &&
                     only->last_owner != request->owner && count(self) < self->cap;
    pooled_session *chosen = spares_it ? NULL : take_idle(self, request->owner);
    request->pooled = chosen ? chosen : add_session(self);
    if (request->pooled->last_owner != request->owner) {
        z_pool_forget(self, request->pooled->last_owner);
        z_pool_forget(self, request->owner);
        request->pooled->last_owner = request->owner;
        g_hash_table_insert(self->by_last_owner, request->owner, request->pooled);
    }
    request->ready_now(request->owner, request->pooled->session);
}

static void take_back(z_pool *self, pooled_session *returned)
{
    if (count(self) > self->cap) {
        remove_session(self, returned);
    } else {
        returned->link.data = returned;
        g_queue_push_tail_link(&self->idle, &returned->link);
    }
}

static void interrupt(void *context)
{
    z_pool_request *request = context;
    z_session_close(request->pooled->session);
    take_back(request->pool, g_steal_pointer(&request->pooled));
    request->interrupted(request->owner);
    fair_queue_put_back(request->pool->queue, &request->queued);
}

void z_pool_acquire(z_pool *pool, z_pool_request *request, const char *caller)
{
    request->pool = pool;
    request->queued = (fair_job){request, request->deadline, .can_restart = true};
    fair_queue_add(pool->queue, &request->queued, caller);
}

void z_pool_release(z_pool_request *request)
{
    bool has_worked = z_session_is_open(request->pooled->session);
    take_back(request->pool, g_steal_pointer(&request->pooled));
    (has_worked ? fair_queue_finish : fair_queue_remove)(request->pool->queue, &request->queued);
}

void z_pool_abandon(z_pool_request *request)
{
    if (request->pooled) {
        z_session_close(request->pooled->session);
        take_back(request->pool, g_steal_pointer(&request->pooled));
    }
    fair_queue_abandon(request->pool->queue, &request->queued);
}

source_usage z_pool_usage(const z_pool *pool)
{
    return (source_usage){pool->open_count, count(pool) - pool->idle.length,
                          fair_queue_waiting(pool->queue)};
}

void z_pool_set_cap(z_pool *pool, size_t cap)
{
    pool->cap = cap;
    while (count(pool) > cap && pool->idle.head)
        remove_session(pool, g_queue_pop_head_link(&pool->idle)->data);
    fair_queue_resize(pool->queue, cap);
}
