#include "gateway/search/set_cache.h"

#include <string.h>

/* What a claim takes beyond its key, and an entry beyond its list. */
enum { CLAIM_OVERHEAD = 160, ENTRY_OVERHEAD = 1024 };

struct set_cache {
    loop *loop;
    const config_limits *limits;
    redis *redis;
    GQueue entries;     /* the one that was used longest ago comes first */
    GHashTable *claims; /* by key */
    size_t memory;
    timer *expiry;
};

typedef struct {
    set_cache *cache;
    char scope[SCOPE_SIZE];
    char *query;
    GPtrArray *breakers;
    journal *journal; /* or NULL */
    result_set *set;
    GList link;
    GQueue claims;
    GSList *ids; /* those of its claims, one for each lifetime that has been asked for */
    milliseconds began;
    milliseconds used;
    size_t memory;
    size_t claim_memory;
} entry;

/* A way to a set. A search's key leads to its newest set; with a caller added, to the one that the
 * caller saw or had counted; and an id and a journal's name are keys too. */
typedef struct {
    char *key;
    entry *entry;
    GList link;

    /* Of an id. Callers share a set, and one's short lifetime must not end it for the others. */
    milliseconds lifetime;
    milliseconds used;
    bool is_in_use;
} claim;

static void free_claim(void *data)
{
    claim *self = data;
    g_queue_unlink(&self->entry->claims, &self->link);
    self->entry->ids = g_slist_remove(self->entry->ids, self);
    self->entry->claim_memory -= CLAIM_OVERHEAD + strlen(self->key);
    g_free(self->key);
    g_free(self);
}

static claim *stake(entry *target, const char *key)
{
    claim *self = g_new(claim, 1);
    *self = (claim){.key = g_strdup(key), .entry = target, .link.data = self};
    g_queue_push_tail_link(&target->claims, &self->link);
    target->claim_memory += CLAIM_OVERHEAD + strlen(key);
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
    g_clear_pointer(&self->journal, journal_free);
    g_ptr_array_unref(self->breakers);
    g_free(self->query);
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
    for (guint unseen = self->entries.length; unseen > 0; unseen--) {
        entry *oldest = self->entries.head->data;
        milliseconds left = oldest->used + self->limits->result_idle - now;
        if (left > 0 && self->memory <= self->limits->result_memory) {
            timer_start(self->expiry, left);
            return;
        }
        (result_set_is_busy(oldest->set) ? touch : drop)(oldest);
    }
}

static void account(entry *self)
{
    self->cache->memory -= self->memory;
    self->memory =
        ENTRY_OVERHEAD + strlen(self->query) + self->claim_memory + result_set_memory(self->set);
    self->cache->memory += self->memory;
    touch(self);
}

static void on_rested(void *context)
{
    entry *self = context;
    set_cache *cache = self->cache;
    bool is_busy = result_set_is_busy(self->set);
    account(self);
    for (GSList *link = self->ids; link; link = link->next) {
        claim *id = link->data;
        id->used = id->is_in_use ? self->used : id->used;
        id->is_in_use &= is_busy;
    }
    if (!is_busy && !(result_set_has_served(self->set) && self->claims.length > 0))
        drop(self);
    sweep(cache);
}

static claim *add_id(entry *target, const char *text, milliseconds lifetime)
{
    claim *id = stake(target, text);
    id->lifetime = lifetime;
    target->ids = g_slist_prepend(target->ids, id);
    return id;
}

static bool has_expired(const claim *id)
{
    return !id->is_in_use && loop_now(id->entry->cache->loop) - id->used > id->lifetime;
}

static milliseconds lifetime_for(const set_cache *self, const request *request)
{
    return request->has_lifetime ? MIN(request->lifetime, self->limits->result_idle)
                                 : self->limits->result_idle;
}

static claim *id_for(entry *target, milliseconds lifetime)
{
    for (GSList *link = target->ids, *next; link; link = next) {
        next = link->next;
        claim *id = link->data;
        if (has_expired(id))
            g_hash_table_remove(target->cache->claims, id->key);
        else if (id->lifetime == lifetime)
            return id;
    }
    char text[SECRET_SIZE];
    secret_make(text, 'r');
    return lifetime > 0 ? add_id(target, text, lifetime) : NULL;
}

static errand *read_entry(entry *chosen, claim *id, bool rerun, const request *request,
                          page_fn *done, void *context)
{
    set_label label = {.query = chosen->query, .rerun = rerun};
    if (id) {
        g_strlcpy(label.id, id->key, sizeof label.id);
        label.lifetime = id->lifetime;
        id->is_in_use = true;
        journal_claim(chosen->cache->redis, chosen->journal, id->key, id->lifetime);
    }
    touch(chosen);
    return result_set_read(chosen->set, request, &label, done, context);
}

static entry *add_entry(set_cache *self, const search_plan *plan, journal *journal)
{
    entry *fresh = g_new(entry, 1);
    *fresh = (entry){.cache = self,
                     .query = g_strdup(plan->query_text),
                     .breakers = g_ptr_array_ref(plan->breakers),
                     .journal = journal,
                     .link.data = fresh,
                     .began = loop_now(self->loop)};
    g_strlcpy(fresh->scope, plan->scope, sizeof fresh->scope);
    fresh->set = result_set_new(self->loop, self->limits, plan, journal, on_rested, fresh);
    g_queue_push_tail_link(&self->entries, &fresh->link);
    if (journal)
        stake(fresh, journal_name(journal));
    return fresh;
}

static entry *begin_search(set_cache *self, const char *key, const search_plan *plan)
{
    entry *fresh = add_entry(self, plan, journal_begin(self->redis, self->limits, plan));
    stake(fresh, key);
    return fresh;
}

void set_cache_adopt(set_cache *cache, const search_plan *plan, const char *key,
                     const shared_claim *shared)
{
    const claim *named = g_hash_table_lookup(cache->claims, shared->name);
    entry *target =
        named ? named->entry
              : add_entry(cache, plan, journal_join(cache->redis, cache->limits, shared->name));
    target->began = loop_now(cache->loop) - shared->age;
    claim *known = g_hash_table_lookup(cache->claims, key);
    if (!known || known->entry != target)
        known = shared->lifetime > 0 ? add_id(target, key, shared->lifetime) : stake(target, key);
    known->lifetime = shared->lifetime;
    known->used = loop_now(cache->loop);
    account(target);
    timer_start(cache->expiry, 0);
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

static char *key_for(const search_plan *plan, const char *kind, const char *whose,
                     const char *query)
{
    g_autofree char *order = sort_order_describe(&plan->question.order);
    return g_strjoin("\n", kind, whose, plan->scope, order, query, NULL);
}

void set_cache_add_keys(const search_plan *plan, const request *request, GPtrArray *keys)
{
    g_ptr_array_add(keys, key_for(plan, "seen", request->caller, plan->asked_text));
    g_ptr_array_add(keys, key_for(plan, "counted", request->caller, plan->asked_text));
}

errand *set_cache_read(set_cache *cache, const search_plan *plan, const request *request,
                       page_fn *done, void *context)
{
    /* Those who will wait for different times cannot share what they have waited for. */
    g_autofree char *patience = g_strdup_printf("%" G_GINT64_FORMAT, request->timeout);
    g_autofree char *key = key_for(plan, "newest", patience, plan->query_text);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    set_cache_add_keys(plan, request, keys);
    const char *own_key = keys->pdata[0];
    const char *count_key = keys->pdata[1];
    const claim *newest = g_hash_table_lookup(cache->claims, key);
    const claim *seen = g_hash_table_lookup(cache->claims, own_key);
    const claim *counted = g_hash_table_lookup(cache->claims, count_key);

    /* A first page must agree with the count before it, but a count does not disturb paging. */
    const claim *earlier = seen ? seen : counted;
    if (request->start == 1)
        earlier = counted && request->count > 0 && is_recent(counted->entry) ? counted : NULL;
    bool rerun = request->start > 1 && !earlier;
    entry *chosen = earlier                             ? earlier->entry
                    : newest && is_fresh(newest->entry) ? newest->entry
                                                        : begin_search(cache, key, plan);
    bool uses_up_count = request->count > 0 && counted && earlier == counted;
    journal_claim(cache->redis, chosen->journal,
                  stake(chosen, request->count == 0 ? count_key : own_key)->key, 0);
    if (uses_up_count) {
        g_hash_table_remove(cache->claims, count_key);
        journal_claim(cache->redis, NULL, count_key, 0);
    }
    return read_entry(chosen, id_for(chosen, lifetime_for(cache, request)), rerun, request, done,
                      context);
}

const char *set_cache_find(set_cache *cache, const char *id, const char *scope)
{
    claim *found = g_hash_table_lookup(cache->claims, id);
    if (!found || found->lifetime == 0 || has_expired(found) ||
        !g_str_equal(found->entry->scope, scope))
        return NULL;
    touch(found->entry);
    found->used = found->entry->used;
    return found->entry->query;
}

errand *set_cache_read_id(set_cache *cache, const char *id, const request *request, page_fn *done,
                          void *context)
{
    claim *found = g_hash_table_lookup(cache->claims, id);
    if (request->has_lifetime)
        found->lifetime = MAX(found->lifetime, lifetime_for(cache, request));
    return read_entry(found->entry, found, false, request, done, context);
}

size_t set_cache_memory(const set_cache *cache)
{
    return cache->memory;
}

void set_cache_outdate(set_cache *cache)
{
    for (GList *link = cache->entries.head; link; link = link->next)
        ((entry *)link->data)->began = loop_now(cache->loop) - cache->limits->result_reuse;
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
