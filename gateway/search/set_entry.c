#include "gateway/search/set_entry.h"

#include <string.h>

/* What a claim takes beyond its key, and an entry beyond its list. */
enum { CLAIM_OVERHEAD = 160, ENTRY_OVERHEAD = 1024 };

/* A caller that has more than this part of the memory of unused sets loses its own first. */
enum { LARGE_SHARE = 4 };

static void free_claim(void *data)
{
    claim *self = data;
    g_queue_unlink(&self->entry->claims, &self->link);
    self->entry->ids = g_slist_remove(self->entry->ids, self);
    self->entry->claim_memory -= CLAIM_OVERHEAD + strlen(self->key);
    g_free(self->key);
    g_free(self);
}

claim *entry_add_claim(entry *target, const char *key)
{
    claim *self = g_new(claim, 1);
    *self = (claim){.key = g_strdup(key), .entry = target, .link.data = self};
    g_queue_push_tail_link(&target->claims, &self->link);
    target->claim_memory += CLAIM_OVERHEAD + strlen(key);
    g_hash_table_replace(target->cache->claims, self->key, self);
    return self;
}

static void break_holds(entry *self)
{
    while (self->holds.head)
        ((set_hold *)g_queue_pop_head_link(&self->holds)->data)->entry = NULL;
}

static bool is_in_use(const entry *self)
{
    return result_set_is_busy(self->set) || self->holds.head;
}

static void drop(entry *self)
{
    break_holds(self);
    set_cache *cache = self->cache;
    while (self->claims.head)
        g_hash_table_remove(cache->claims, ((claim *)self->claims.head->data)->key);
    g_queue_unlink(&cache->entries, &self->link);
    memory_usage_remove(&self->memory);
    result_set_free(self->set);
    g_clear_pointer(&self->journal, journal_free);
    g_ptr_array_unref(self->breakers);
    g_free(self->query);
    g_free(self);
}

void entry_touch(entry *self)
{
    self->used = loop_now(self->cache->loop);
    g_queue_unlink(&self->cache->entries, &self->link);
    g_queue_push_tail_link(&self->cache->entries, &self->link);
}

static void expire(set_cache *self)
{
    milliseconds now = loop_now(self->loop);
    for (guint unseen = self->entries.length; unseen > 0; unseen--) {
        entry *oldest = self->entries.head->data;
        milliseconds left = oldest->used + self->limits->result_idle - now;
        if (left > 0) {
            timer_start(self->expiry, left);
            return;
        }
        (is_in_use(oldest) ? entry_touch : drop)(oldest);
    }
    if (self->entries.head)
        timer_start(self->expiry, self->limits->result_idle);
}

static entry *oldest_unused(set_cache *self)
{
    const caller_usage *heaviest = memory_usage_heaviest(&self->unused);
    if (heaviest->amount > self->limits->result_memory / LARGE_SHARE)
        return ((const memory_usage_item *)heaviest->items.head->data)->owner;
    while (((const entry *)self->entries.head->data)->memory.caller->table != &self->unused)
        entry_touch(self->entries.head->data);
    return self->entries.head->data;
}

static void sweep(void *context)
{
    set_cache *self = context;
    while (self->unused.total > self->limits->result_memory)
        drop(oldest_unused(self));
    expire(self);
}

void entry_account(entry *self)
{
    memory_usage_set(is_in_use(self) ? &self->cache->in_use : &self->cache->unused, &self->memory,
                     result_set_caller(self->set),
                     ENTRY_OVERHEAD + strlen(self->query) + self->claim_memory +
                         result_set_memory(self->set));
    entry_touch(self);
}

static void stop_growing(entry *self)
{
    break_holds(self);
    result_set_stop_growing(self->set);
}

/* The largest set of the caller who has the most gives way. That takes a moment, in which the
 * caller's others may grow only so far. */
static void limit_sets_in_use(entry *grown)
{
    const set_cache *cache = grown->cache;
    size_t most = cache->limits->result_memory;
    if (cache->in_use.total <= most)
        return;
    const caller_usage *heaviest = memory_usage_heaviest(&cache->in_use);
    stop_growing(memory_usage_largest_item(heaviest)->owner);
    if (cache->in_use.total > most + most / LARGE_SHARE && grown->memory.caller == heaviest)
        stop_growing(grown);
}

/* A large set whose growth has failed is not worth the sets that would have to go for it. */
static bool is_worth_keeping(const entry *self)
{
    size_t most = self->cache->limits->result_memory;
    size_t most_own = result_set_has_outgrown(self->set) ? most / LARGE_SHARE : most;
    return result_set_has_served(self->set) && self->claims.length > 0 &&
           (self->cache->unused.total <= most || self->memory.amount <= most_own);
}

void entry_on_rested(void *context)
{
    entry *self = context;
    set_cache *cache = self->cache;
    bool is_busy = is_in_use(self);
    entry_account(self);
    for (GSList *link = self->ids; link; link = link->next) {
        claim *id = link->data;
        id->used = id->is_in_use ? self->used : id->used;
        id->is_in_use &= is_busy;
    }
    if (is_busy)
        limit_sets_in_use(self);
    else if (!is_worth_keeping(self))
        drop(self);
    sweep(cache);
}

size_t set_cache_memory(const set_cache *cache)
{
    return cache->in_use.total + cache->unused.total;
}

void set_cache_forget(set_cache *cache, const breaker *breaker)
{
    for (GList *link = cache->entries.head, *next; link; link = next) {
        next = link->next;
        if (g_ptr_array_find(((entry *)link->data)->breakers, breaker, NULL))
            drop(link->data);
    }
}

set_cache *set_cache_new(loop *loop, const config_limits *limits, redis *redis)
{
    set_cache *self = g_new(set_cache, 1);
    *self = (set_cache){.loop = loop,
                        .limits = limits,
                        .redis = redis,
                        .claims = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_claim),
                        .in_use = memory_usage_new(),
                        .unused = memory_usage_new(),
                        .history = paging_history_new(),
                        .expiry = timer_new(loop, sweep, self)};
    return self;
}

void set_cache_free(set_cache *cache)
{
    while (cache->entries.head)
        drop(cache->entries.head->data);
    g_hash_table_unref(cache->claims);
    memory_usage_clear(&cache->in_use);
    memory_usage_clear(&cache->unused);
    paging_history_free(cache->history);
    timer_free(cache->expiry);
    g_free(cache);
}
