#include "gateway/search/set_cache.h"

#include <string.h>
#include <sys/random.h>

/* What a claim takes beyond its key, and an entry beyond its list. */
enum { CLAIM_OVERHEAD = 160, ENTRY_OVERHEAD = 1024 };

struct set_cache {
    loop *loop;
    const config_limits *limits;
    GQueue entries;     /* the one that was used longest ago comes first */
    GHashTable *claims; /* by key */
    size_t memory;
    timer *expiry;
};

typedef struct {
    set_origin origin;
    set_cache *cache;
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
 * caller saw or had counted; and an id is a key too. */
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
    g_free((char *)self->origin.query);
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
    bool is_busy = result_set_is_busy(self->set);
    cache->memory -= self->memory;
    self->memory = ENTRY_OVERHEAD + strlen(self->origin.query) + self->claim_memory +
                   result_set_memory(self->set);
    cache->memory += self->memory;
    touch(self);
    for (GSList *link = self->ids; link; link = link->next) {
        claim *id = link->data;
        id->used = id->is_in_use ? self->used : id->used;
        id->is_in_use &= is_busy;
    }
    if (!is_busy && !(result_set_has_served(self->set) && self->claims.length > 0))
        drop(self);
    sweep(cache);
}

/* It starts with a letter, so that it is one word in CQL. */
static claim *new_id(entry *target, milliseconds lifetime)
{
    guint64 random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        g_error("the system gives no random bytes");
    char text[SET_ID_SIZE];
    g_snprintf(text, sizeof text, "r%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
               random[0], random[1]);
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
    return lifetime > 0 ? new_id(target, lifetime) : NULL;
}

static errand *read_entry(entry *chosen, claim *id, bool rerun, const request *request,
                          page_fn *done, void *context)
{
    set_label label = {.query = chosen->origin.query, .rerun = rerun};
    if (id) {
        g_strlcpy(label.id, id->key, sizeof label.id);
        label.lifetime = id->lifetime;
        id->is_in_use = true;
    }
    touch(chosen);
    return result_set_read(chosen->set, request, &label, done, context);
}

static entry *begin_search(set_cache *self, const char *key, const search_plan *plan)
{
    entry *fresh = g_new(entry, 1);
    *fresh = (entry){.origin = {plan->database, g_strdup(plan->query_text)},
                     .cache = self,
                     .link.data = fresh,
                     .began = loop_now(self->loop)};
    fresh->set = result_set_new(self->loop, self->limits, plan, on_rested, fresh);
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

errand *set_cache_read(set_cache *cache, const search_plan *plan, const request *request,
                       page_fn *done, void *context)
{
    g_autofree char *order = sort_order_describe(&plan->question.order);
    g_autofree char *search = g_strjoin("\n", plan->database->name, order, plan->query_text, NULL);
    /* Those who will wait for different times cannot share what they have waited for. */
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT "\n%s", request->timeout, search);
    g_autofree char *own_key = g_strconcat("@", request->caller, "\n", search, NULL);
    g_autofree char *count_key = g_strconcat("#", own_key, NULL);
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
    bool uses_up_count = request->count > 0 && earlier == counted;
    stake(chosen, request->count == 0 ? count_key : own_key);
    if (uses_up_count)
        g_hash_table_remove(cache->claims, count_key);
    return read_entry(chosen, id_for(chosen, lifetime_for(cache, request)), rerun, request, done,
                      context);
}

const set_origin *set_cache_find(set_cache *cache, const char *id)
{
    claim *found = g_hash_table_lookup(cache->claims, id);
    if (!found || found->lifetime == 0 || has_expired(found))
        return NULL;
    touch(found->entry);
    found->used = found->entry->used;
    return &found->entry->origin;
}

errand *set_cache_read_id(set_cache *cache, const char *id, const request *request, page_fn *done,
                          void *context)
{
    claim *found = g_hash_table_lookup(cache->claims, id);
    if (request->has_lifetime)
        found->lifetime = MAX(found->lifetime, lifetime_for(cache, request));
    return read_entry(found->entry, found, false, request, done, context);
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
