#include "gateway/search/set_cache.h"

#include "cql/to_cql.h"

#include <string.h>

/* What a key takes beyond its text, and an entry beyond its list. */
enum { KEY_OVERHEAD = 96, ENTRY_OVERHEAD = 1024 };

struct set_cache {
    loop *loop;
    const config_limits *limits;
    GQueue entries;     /* the one that was used longest ago comes first */
    GHashTable *claims; /* by key */
    size_t memory;
    timer *expiry;
};

typedef struct {
    set_cache *cache;
    result_set *set;
    GList link;
    GQueue claims;
    milliseconds began;
    milliseconds used;
    size_t memory;
    size_t claim_memory;
} entry;

/* A search's key leads to its newest set. With a caller added, it leads to the one that caller saw.
 */
typedef struct {
    char *key;
    entry *entry;
    GList link;
    bool only_counted; /* so that the first page must still agree with that count */
} claim;

static void free_claim(void *data)
{
    claim *self = data;
    g_queue_unlink(&self->entry->claims, &self->link);
    self->entry->claim_memory -= KEY_OVERHEAD + strlen(self->key);
    g_free(self->key);
    g_free(self);
}

static claim *stake(entry *target, const char *key)
{
    claim *self = g_new(claim, 1);
    *self = (claim){.key = g_strdup(key), .entry = target, .link.data = self};
    g_queue_push_tail_link(&target->claims, &self->link);
    target->claim_memory += KEY_OVERHEAD + strlen(key);
    g_hash_table_replace(target->cache->claims, self->key, self);
    return self;
}

static void drop(entry *self)
{
    set_cache *cache = self->cache;
    while (self->claims.head)
        g_hash_table_remove(cache->claims, ((claim *)self->claims.head->data)->key);
    g_queue_unlink(&cache->entries, &self->link);
    cache->memory -= self->memory;
    result_set_free(self->set);
    g_free(self);
}

static void touch(entry *self)
{
    self->used = loop_now(self->cache->loop);
    g_queue_unlink(&self->cache->entries, &self->link);
    g_queue_push_tail_link(&self->cache->entries, &self->link);
}

static void sweep(void *context)
{
    set_cache *self = context;
    milliseconds now = loop_now(self->loop);
    for (GList *link = self->entries.head, *next; link; link = next) {
        next = link->next;
        entry *oldest = link->data;
        milliseconds left = oldest->used + self->limits->result_idle - now;
        if (left > 0 && self->memory <= self->limits->result_memory) {
            timer_start(self->expiry, left);
            return;
        }
        if (!result_set_is_busy(oldest->set))
            drop(oldest);
    }
}

static void on_rested(void *context)
{
    entry *self = context;
    set_cache *cache = self->cache;
    cache->memory -= self->memory;
    self->memory = ENTRY_OVERHEAD + self->claim_memory + result_set_memory(self->set);
    cache->memory += self->memory;
    touch(self);
    bool is_wanted = result_set_has_served(self->set) && self->claims.length > 0;
    if (!is_wanted && !result_set_is_busy(self->set))
        drop(self);
    sweep(cache);
}

static entry *begin_search(set_cache *self, const char *key, const request *request,
                           GPtrArray *sources)
{
    entry *fresh = g_new(entry, 1);
    *fresh = (entry){.cache = self, .link.data = fresh, .began = loop_now(self->loop)};
    fresh->set =
        result_set_new(self->loop, self->limits, sources, request->query, on_rested, fresh);
    g_queue_push_tail_link(&self->entries, &fresh->link);
    stake(fresh, key);
    return fresh;
}

static bool is_recent(const entry *self)
{
    return loop_now(self->cache->loop) - self->began < self->cache->limits->result_reuse;
}

/* Whether it is as good as a new search. */
static bool is_fresh(const entry *self)
{
    return !result_set_has_served(self->set) ||
           (is_recent(self) && !result_set_has_faults(self->set));
}

reading *set_cache_read(set_cache *cache, const request *request, GPtrArray *sources, page_fn *done,
                        void *context)
{
    g_autofree char *query = cql_to_cql(request->query);
    g_autofree char *key = g_strconcat("\n", request->database->name, "\n", query, NULL);
    g_autofree char *own_key = g_strconcat(request->caller, key, NULL);
    const claim *newest = g_hash_table_lookup(cache->claims, key);
    const claim *seen = g_hash_table_lookup(cache->claims, own_key);

    bool continues = seen && (request->start > 1 ||
                              (seen->only_counted && request->count > 0 && is_recent(seen->entry)));
    entry *chosen = continues ? seen->entry
                    : newest && is_fresh(newest->entry)
                        ? newest->entry
                        : begin_search(cache, key, request, sources);
    stake(chosen, own_key)->only_counted = request->count == 0;
    touch(chosen);
    return result_set_read(chosen->set, request, request->start > 1 && !continues, done, context);
}

set_cache *set_cache_new(loop *loop, const config_limits *limits)
{
    set_cache *self = g_new(set_cache, 1);
    *self = (set_cache){.loop = loop,
                        .limits = limits,
                        .claims = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_claim),
                        .expiry = timer_new(loop, sweep, self)};
    return self;
}

void set_cache_free(set_cache *cache)
{
    while (cache->entries.head)
        drop(cache->entries.head->data);
    g_hash_table_unref(cache->claims);
    timer_free(cache->expiry);
    g_free(cache);
}
