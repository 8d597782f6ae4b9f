#include "gateway/search/sets/set_cache.h"

#include "base/memory_usage.h"
#include "gateway/search/sets/paging_history.h"
#include "gateway/search/sets/result_set.h"
#include "gateway/search/sets/set_keys.h"

#include <string.h>

/* The bytes that a key takes beyond its text, and a set beyond its list. */
enum { KEY_OVERHEAD = 160, SET_OVERHEAD = 1024 };

/* A quarter of `result-memory` counts as much for one caller or one set. */
enum { LARGE_SHARE_DIVISOR = 4 };

/* An id's first letter tells every node whether it was given out for a list of works. */
enum { ID_OF_HITS = 'r', ID_OF_WORKS = 'w' };

struct set_cache {
    loop *loop;
    const config_limits *limits;
    redis *redis;
    GQueue sets;      /* of cached_set; the one that was used longest ago is first */
    GHashTable *keys; /* of set_key, by its text */
    memory_usage in_use;
    memory_usage unused;
    paging_history *history;
    guint64 sets_begun;
    timer *expiry;
};

struct cached_set {
    set_cache *cache;
    GList link;
    guint64 number; /* no other set of this cache has had it */
    result_set *results;
    journal *journal; /* NULL unless other nodes share it */
    char scope[SCOPE_SIZE];
    char *query;
    GPtrArray *breakers;

    GQueue keys;
    GSList *ids; /* those keys that are ids: one for each lifetime that has been asked for */
    size_t key_memory;
    GQueue holds;
    milliseconds began;
    milliseconds used;
    memory_usage_item memory;
    bool is_trial;
};

typedef struct {
    char *text;
    cached_set *set;
    GList link;

    /* Only an id has these. A portal's readers share a set, but one who asks for a short lifetime
     * must not end it for the others. So it is the id that expires. */
    milliseconds lifetime;
    milliseconds used;
    bool is_in_use;
} set_key;

struct set_hold {
    cached_set *set; /* NULL once the hold has been broken */
    GList link;
};

/* ---- Keys and ids ---- */

static void free_key(void *data)
{
    set_key *key = data;
    g_queue_unlink(&key->set->keys, &key->link);
    key->set->ids = g_slist_remove(key->set->ids, key);
    key->set->key_memory -= KEY_OVERHEAD + strlen(key->text);
    g_free(key->text);
    g_free(key);
}

/* Makes the key lead to that set at this node, and no longer to any other. */
static set_key *add_key(cached_set *set, const char *text)
{
    set_key *key = g_new(set_key, 1);
    *key = (set_key){.text = g_strdup(text), .set = set, .link.data = key};
    g_queue_push_tail_link(&set->keys, &key->link);
    set->key_memory += KEY_OVERHEAD + strlen(text);
    g_hash_table_replace(set->cache->keys, key->text, key);
    return key;
}

static void share_key(const set_key *key)
{
    const set_cache *cache = key->set->cache;
    set_directory_put(cache->redis, key->text, key->set->journal, cache->limits->result_idle,
                      key->lifetime);
}

void cached_set_add_key(cached_set *set, const char *key)
{
    share_key(add_key(set, key));
}

void set_cache_remove_key(set_cache *cache, const char *key)
{
    g_hash_table_remove(cache->keys, key);
    set_directory_remove(cache->redis, key);
}

cached_set *set_cache_find(const set_cache *cache, const char *key)
{
    const set_key *found = g_hash_table_lookup(cache->keys, key);
    return found ? found->set : NULL;
}

static set_key *add_id(cached_set *set, const char *text, milliseconds lifetime)
{
    set_key *id = add_key(set, text);
    id->lifetime = lifetime;
    set->ids = g_slist_prepend(set->ids, id);
    return id;
}

static bool has_expired(const set_key *id)
{
    return !id->is_in_use && loop_now(id->set->cache->loop) - id->used > id->lifetime;
}

static milliseconds lifetime_for(const set_cache *self, const search_request *request)
{
    return request->has_lifetime ? MIN(request->lifetime, self->limits->result_idle)
                                 : self->limits->result_idle;
}

/* Finds or makes the set's id for the request's lifetime. Returns NULL for a lifetime of 0. */
static set_key *id_for(cached_set *set, const search_request *request)
{
    milliseconds lifetime = lifetime_for(set->cache, request);
    for (GSList *link = set->ids, *next; link; link = next) {
        next = link->next;
        set_key *id = link->data;
        if (has_expired(id))
            g_hash_table_remove(set->cache->keys, id->text);
        else if (id->lifetime == lifetime)
            return id;
    }
    char text[SECRET_SIZE];
    secret_make(text, search_request_groups(request) ? ID_OF_WORKS : ID_OF_HITS);
    return lifetime > 0 ? add_id(set, text, lifetime) : NULL;
}

/* ---- How long sets are kept ---- */

static bool is_in_use(const cached_set *set)
{
    return result_set_is_busy(set->results) || set->holds.head;
}

static void break_holds(cached_set *set)
{
    while (set->holds.head)
        ((set_hold *)g_queue_pop_head_link(&set->holds)->data)->set = NULL;
}

static void drop_set(cached_set *set)
{
    set_cache *cache = set->cache;
    break_holds(set);
    while (set->keys.head)
        g_hash_table_remove(cache->keys, ((set_key *)set->keys.head->data)->text);
    g_queue_unlink(&cache->sets, &set->link);
    memory_usage_remove(&set->memory);
    result_set_free(set->results);
    g_clear_pointer(&set->journal, journal_free);
    g_ptr_array_unref(set->breakers);
    g_free(set->query);
    g_free(set);
}

static void mark_used(cached_set *set)
{
    set->used = loop_now(set->cache->loop);
    g_queue_unlink(&set->cache->sets, &set->link);
    g_queue_push_tail_link(&set->cache->sets, &set->link);
}

/* Counts the set's memory anew, and marks it as used. */
static void recount(cached_set *set)
{
    memory_usage_set(is_in_use(set) ? &set->cache->in_use : &set->cache->unused, &set->memory,
                     result_set_caller(set->results),
                     SET_OVERHEAD + strlen(set->query) + set->key_memory +
                         result_set_memory(set->results));
    mark_used(set);
}

static void drop_idle_sets(set_cache *self)
{
    milliseconds now = loop_now(self->loop);
    for (guint unseen = self->sets.length; unseen > 0; unseen--) {
        cached_set *oldest = self->sets.head->data;
        milliseconds left = oldest->used + self->limits->result_idle - now;
        if (left > 0) {
            timer_start(self->expiry, left);
            return;
        }
        (is_in_use(oldest) ? mark_used : drop_set)(oldest);
    }
    if (self->sets.head)
        timer_start(self->expiry, self->limits->result_idle);
}

/* A caller who has a large share of the unused sets loses its own oldest. Otherwise the oldest of
 * all is chosen. */
static cached_set *unused_set_to_drop(set_cache *self)
{
    const caller_usage *heaviest = memory_usage_heaviest(&self->unused);
    if (heaviest->amount > self->limits->result_memory / LARGE_SHARE_DIVISOR)
        return ((const memory_usage_item *)heaviest->items.head->data)->owner;
    while (((const cached_set *)self->sets.head->data)->memory.caller->table != &self->unused)
        mark_used(self->sets.head->data);
    return self->sets.head->data;
}

static void limit_unused_sets(void *context)
{
    set_cache *self = context;
    while (self->unused.total > self->limits->result_memory)
        drop_set(unused_set_to_drop(self));
    drop_idle_sets(self);
}

static void stop_growing(cached_set *set)
{
    break_holds(set);
    result_set_stop_growing(set->results);
}

/* Stops the largest set of the caller who has the most. That set frees its memory only in its next
 * turn. Until then, the caller's other sets may exceed the limit by a large share, and no more. */
static void limit_sets_in_use(cached_set *grown)
{
    const set_cache *cache = grown->cache;
    size_t most = cache->limits->result_memory;
    if (cache->in_use.total <= most)
        return;
    const caller_usage *heaviest = memory_usage_heaviest(&cache->in_use);
    stop_growing(memory_usage_largest_item(heaviest)->owner);
    if (cache->in_use.total > most + most / LARGE_SHARE_DIVISOR && grown->memory.caller == heaviest)
        stop_growing(grown);
}

/* Other sets are not dropped to make room for a large one that has already run out of memory. */
static bool is_worth_keeping(const cached_set *set)
{
    size_t most = set->cache->limits->result_memory;
    size_t most_own =
        result_set_ran_out_of_memory(set->results) ? most / LARGE_SHARE_DIVISOR : most;
    return result_set_has_served(set->results) && set->keys.length > 0 &&
           (set->cache->unused.total <= most || set->memory.amount <= most_own);
}

/* Brings the cache back within its limits after the set has worked or been released. This may drop
 * any set that is not in use, including this one. */
static void enforce_limits(void *context)
{
    cached_set *set = context;
    set_cache *cache = set->cache;
    bool is_busy = is_in_use(set);
    recount(set);
    for (GSList *link = set->ids; link; link = link->next) {
        set_key *id = link->data;
        id->used = id->is_in_use ? set->used : id->used;
        id->is_in_use &= is_busy;
    }
    if (is_busy)
        limit_sets_in_use(set);
    else if (!is_worth_keeping(set))
        drop_set(set);
    limit_unused_sets(cache);
}

set_cache *set_cache_new(loop *loop, const config_limits *limits, redis *redis)
{
    set_cache *self = g_new(set_cache, 1);
    *self = (set_cache){.loop = loop,
                        .limits = limits,
                        .redis = redis,
                        .keys = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_key),
                        .in_use = memory_usage_new(),
                        .unused = memory_usage_new(),
                        .history = paging_history_new(),
                        .expiry = timer_new(loop, limit_unused_sets, self)};
    return self;
}

void set_cache_free(set_cache *cache)
{
    while (cache->sets.head)
        drop_set(cache->sets.head->data);
    g_hash_table_unref(cache->keys);
    memory_usage_clear(&cache->in_use);
    memory_usage_clear(&cache->unused);
    paging_history_free(cache->history);
    timer_free(cache->expiry);
    g_free(cache);
}

size_t set_cache_memory(const set_cache *cache)
{
    return cache->in_use.total + cache->unused.total;
}

void set_cache_outdate(set_cache *cache)
{
    for (GList *link = cache->sets.head; link; link = link->next)
        ((cached_set *)link->data)->began = loop_now(cache->loop) - cache->limits->result_reuse;
}

void set_cache_forget(set_cache *cache, const breaker *breaker)
{
    for (GList *link = cache->sets.head, *next; link; link = next) {
        next = link->next;
        if (g_ptr_array_find(((cached_set *)link->data)->breakers, breaker, NULL))
            drop_set(link->data);
    }
}

/* ---- Beginning and reading a set ---- */

/* Notes where the client's next page will start. If the client has been served from another list
 * too, this page may not continue the one that it is reading, and is labelled as a rerun. */
static void note_page(void *context, const char *client_query, const char *fingerprint,
                      result_page *page)
{
    cached_set *set = context;
    set_cache *cache = set->cache;
    milliseconds idle = cache->limits->result_idle;
    size_t next = page->start + page->hits->len;
    g_autofree char *next_key = set_key_of("next", next, client_query);
    g_autofree char *mixed_key = set_key_of("mixed", 0, client_query);
    if (page->hits->len > 0 && next <= page->total)
        cached_set_add_key(set, next_key);
    set_directory_note_page(cache->redis, set->journal, client_query, fingerprint, mixed_key, idle);

    served_page served = {.client_query = client_query,
                          .set_number = set->number,
                          .fingerprint = fingerprint,
                          .has_other_pages = page->hits->len < page->total,
                          .now = loop_now(cache->loop),
                          .lifetime = idle};
    bool is_mixed =
        paging_history_note(cache->history, &served) || set_cache_find(cache, mixed_key);
    page->set.rerun |= is_mixed && page->start > 1;
}

/* Takes over the journal, which may be NULL. */
static cached_set *add_set(set_cache *self, const search_plan *plan, journal *journal)
{
    cached_set *set = g_new(cached_set, 1);
    *set = (cached_set){.cache = self,
                        .query = g_strdup(plan->query_text),
                        .breakers = g_ptr_array_ref(plan->breakers),
                        .journal = journal,
                        .link.data = set,
                        .number = ++self->sets_begun,
                        .memory.owner = set,
                        .began = loop_now(self->loop)};
    g_strlcpy(set->scope, plan->scope, sizeof set->scope);
    set->results = result_set_new(self->loop, self->limits, plan, journal,
                                  (result_set_owner){enforce_limits, note_page, set});
    g_queue_push_tail_link(&self->sets, &set->link);
    if (journal)
        add_key(set, journal_name(journal));
    return set;
}

cached_set *set_cache_begin(set_cache *cache, const search_plan *plan, const char *caller,
                            const char *key)
{
    journal_header header = {plan->scope, plan->query_text, plan->asked.order};
    cached_set *set =
        add_set(cache, plan, journal_begin(cache->redis, cache->limits, &header, caller));
    add_key(set, key);
    return set;
}

bool cached_set_is_trial(const cached_set *set)
{
    return set->is_trial;
}

void cached_set_mark_trial(cached_set *set, bool is_trial)
{
    set->is_trial = is_trial;
}

bool cached_set_is_recent(const cached_set *set)
{
    return loop_now(set->cache->loop) - set->began < set->cache->limits->result_reuse;
}

bool cached_set_is_as_good_as_new(const cached_set *set)
{
    return !result_set_has_served(set->results) ||
           (cached_set_is_recent(set) && !result_set_has_faults(set->results));
}

/* `id` and `client_query` may be NULL. */
static pending_search *read_set(cached_set *set, set_key *id, set_label label,
                                const char *client_query, const search_request *request,
                                page_fn *done, void *context)
{
    label.query = set->query;
    if (id) {
        g_strlcpy(label.id, id->text, sizeof label.id);
        label.lifetime = id->lifetime;
        id->is_in_use = true;
        share_key(id);
    }
    pending_search *pending =
        result_set_read(set->results, request, &label, client_query, done, context);
    recount(set);
    return pending;
}

pending_search *cached_set_read(cached_set *set, set_label label, const char *client_query,
                                const search_request *request, page_fn *done, void *context)
{
    return read_set(set, id_for(set, request), label, client_query, request, done, context);
}

const char *set_cache_query_of(set_cache *cache, const char *id, const char *scope)
{
    set_key *found = g_hash_table_lookup(cache->keys, id);
    if (!found || found->lifetime == 0 || has_expired(found) ||
        !g_str_equal(found->set->scope, scope))
        return NULL;
    mark_used(found->set);
    found->used = found->set->used;
    return found->set->query;
}

pending_search *set_cache_read_id(set_cache *cache, const char *id, const search_request *request,
                                  page_fn *done, void *context)
{
    set_key *found = g_hash_table_lookup(cache->keys, id);
    if (request->has_lifetime)
        found->lifetime = MAX(found->lifetime, lifetime_for(cache, request));
    search_request asked = *request;
    if (asked.group == GROUP_UNSTATED && *id == ID_OF_WORKS)
        asked.group = GROUP_WORKS;
    return read_set(found->set, found, (set_label){0}, NULL, &asked, done, context);
}

/* ---- Holds ---- */

set_hold *set_cache_hold(set_cache *cache, const char *id)
{
    set_hold *hold = g_new(set_hold, 1);
    *hold = (set_hold){set_cache_find(cache, id), {.data = hold}};
    if (hold->set)
        g_queue_push_tail_link(&hold->set->holds, &hold->link);
    return hold;
}

pending_search *set_hold_read(const set_hold *hold, const search_request *request, page_fn *done,
                              void *context)
{
    return hold->set ? read_set(hold->set, NULL, (set_label){0}, NULL, request, done, context)
                     : NULL;
}

void set_hold_release(set_hold *hold)
{
    if (hold->set) {
        g_queue_unlink(&hold->set->holds, &hold->link);
        enforce_limits(hold->set);
    }
    g_free(hold);
}

/* ---- Sets that other nodes have begun ---- */

void set_cache_adopt(set_cache *cache, const search_plan *plan, const char *key,
                     const shared_set *shared)
{
    cached_set *set = set_cache_find(cache, shared->journal_name);
    if (!set)
        set = add_set(cache, plan, journal_join(cache->redis, cache->limits, shared->journal_name));
    set->began = loop_now(cache->loop) - shared->age;
    set_key *known = g_hash_table_lookup(cache->keys, key);
    if (!known || known->set != set)
        known = shared->id_lifetime > 0 ? add_id(set, key, shared->id_lifetime) : add_key(set, key);
    known->lifetime = shared->id_lifetime;
    known->used = loop_now(cache->loop);
    recount(set);
    timer_start(cache->expiry, 0);
}
