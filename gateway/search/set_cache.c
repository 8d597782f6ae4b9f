/* A set is found by keys, of which it may have many. A key leads to one set at a time.
 *
 *   key                     leads to the set                                  at other nodes too
 *   an id                   that the id was given out for                     yes
 *   a search's digest       that one caller last began for that search        no
 *   a journal's name        that is this node's copy of that shared set       no
 *   "list 0 DIGEST"         that first answered that list's name and query    yes
 *   "begun 0 CLIENT"        that CLIENT last began to read                    yes
 *   "counted 0 CLIENT"      that last gave CLIENT a count without records     yes
 *   "next 21 CLIENT"        in which a page for CLIENT ended at position 20   yes
 *   "mixed 0 CLIENT"        (it only says that CLIENT has seen two lists)     yes
 *
 * CLIENT is the digest of one caller's query, which the code calls `client_query`. */
#include "gateway/search/set_cache.h"

#include "base/memory_usage.h"
#include "gateway/search/paging_history.h"
#include "gateway/search/result_set.h"

#include <string.h>

/* The bytes that a key takes beyond its text, and a set beyond its list. */
enum { KEY_OVERHEAD = 160, SET_OVERHEAD = 1024 };

/* A quarter of `result-memory` counts as much for one caller or one set. */
enum { LARGE_SHARE_DIVISOR = 4 };

enum { DIGEST_DIGITS = 32 };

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

typedef struct {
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
    bool is_trial; /* no client has asked for it yet */
} cached_set;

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

static void remove_shared_key(set_cache *self, const char *text)
{
    g_hash_table_remove(self->keys, text);
    set_directory_remove(self->redis, text);
}

static cached_set *find_set(const set_cache *self, const char *text)
{
    const set_key *key = g_hash_table_lookup(self->keys, text);
    return key ? key->set : NULL;
}

/* A query may be long, so keys have only a digest of it. The caller frees the digest. */
static char *digest_of_search(const search_plan *plan, const char *prefix, const char *query)
{
    g_autofree char *order = sort_order_describe(&plan->asked.order);
    g_autofree char *text = g_strjoin("\n", prefix, plan->scope, order, query, NULL);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[DIGEST_DIGITS] = '\0';
    return digest;
}

static char *client_query_of(const search_plan *plan, const search_request *request)
{
    g_autofree char *whose =
        g_strdup_printf("%d %" G_GUINT64_FORMAT " %s", search_request_groups(request),
                        request->work, request->caller);
    return digest_of_search(plan, whose, plan->client_text);
}

/* The caller frees it. */
static char *client_key(const char *kind, size_t position, const char *client_query)
{
    return g_strdup_printf("%s %zu %s", kind, position, client_query);
}

/* The key of the list of works that the caller last began for the query. The caller frees it. */
static char *key_of_works(const search_plan *plan, const search_request *request)
{
    g_autofree char *client_query =
        client_query_of(plan, &(search_request){.caller = request->caller, .group = GROUP_WORKS});
    return client_key("begun", 0, client_query);
}

/* The key has no caller in it, since a reader who signs in becomes another caller. The caller frees
 * it. It is NULL if the request names no list. */
static char *key_of_list(const search_plan *plan, const search_request *request)
{
    if (!*request->list)
        return NULL;
    g_autofree char *name = g_strdup_printf("%d %s", search_request_groups(request), request->list);
    g_autofree char *digest = digest_of_search(plan, name, plan->client_text);
    return client_key("list", 0, digest);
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

/* ---- Which set answers a request ---- */

/* Notes where the client's next page will start. If the client has been served from another list
 * too, this page may not continue the one that it is reading, and is labelled as a rerun. */
static void note_page(void *context, const char *client_query, const char *fingerprint,
                      result_page *page)
{
    cached_set *set = context;
    set_cache *cache = set->cache;
    milliseconds idle = cache->limits->result_idle;
    size_t next = page->start + page->hits->len;
    g_autofree char *next_key = client_key("next", next, client_query);
    g_autofree char *mixed_key = client_key("mixed", 0, client_query);
    if (page->hits->len > 0 && next <= page->total)
        share_key(add_key(set, next_key));
    set_directory_note_page(cache->redis, set->journal, client_query, fingerprint, mixed_key, idle);

    served_page served = {.client_query = client_query,
                          .set_number = set->number,
                          .fingerprint = fingerprint,
                          .has_other_pages = page->hits->len < page->total,
                          .now = loop_now(cache->loop),
                          .lifetime = idle};
    bool is_mixed = paging_history_note(cache->history, &served) || find_set(cache, mixed_key);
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

static bool is_recent(const cached_set *set)
{
    return loop_now(set->cache->loop) - set->began < set->cache->limits->result_reuse;
}

static bool is_as_good_as_new(const cached_set *set)
{
    return !result_set_has_served(set->results) ||
           (is_recent(set) && !result_set_has_faults(set->results));
}

static cached_set *reuse_or_begin(set_cache *self, const search_plan *plan,
                                  const search_request *request)
{
    /* Callers never share a set this way. One of them could make it grow until it had to be
     * dropped, and the other would lose its list. The timeouts must be equal too, since a source
     * that misses a short one might have met a longer one. So must the grouping, since a hit that
     * has been grouped keeps its record when a fuller one comes. */
    g_autofree char *whose = g_strdup_printf("%" G_GINT64_FORMAT " %d %s", request->timeout,
                                             search_request_groups(request), request->caller);
    g_autofree char *key = digest_of_search(plan, whose, plan->query_text);
    cached_set *set = find_set(self, key);
    if (set && is_as_good_as_new(set))
        return set;
    journal_header header = {plan->scope, plan->query_text, plan->asked.order};
    set = add_set(self, plan, journal_begin(self->redis, self->limits, &header, request->caller));
    add_key(set, key);
    return set;
}

/* Returns the set in which the client's last page ended just before this one, and uses up the key
 * that said so; or NULL. */
static cached_set *take_continued(set_cache *self, const char *client_query,
                                  const search_request *request)
{
    g_autofree char *key = client_key("next", request->start, client_query);
    cached_set *continued = request->count > 0 ? find_set(self, key) : NULL;
    if (continued)
        remove_shared_key(self, key);
    return continued;
}

/* The label says `rerun` if the request is for a later page, and the earlier ones' set is gone. */
static cached_set *choose_set(set_cache *self, const search_plan *plan,
                              const search_request *request, const char *client_query,
                              set_label *label)
{
    g_autofree char *begun_key = client_key("begun", 0, client_query);
    g_autofree char *counted_key = client_key("counted", 0, client_query);
    cached_set *begun = find_set(self, begun_key);
    cached_set *counted = find_set(self, counted_key);
    cached_set *continued = take_continued(self, client_query, request);
    /* Behind a portal, one person may page through an older set after another has begun a newer
     * one. The newer set stays the one that was begun last. */
    if (continued && begun && continued != begun)
        return continued;

    /* A client that asks for a count and then for the first page gets both from one set. A count
     * has a key of its own, so that it does not replace the set that is being paged through. */
    cached_set *earlier = continued ? continued : begun ? begun : counted;
    if (request->start == 1)
        earlier = counted && request->count > 0 && is_recent(counted) ? counted : NULL;
    label->rerun = request->start > 1 && !earlier;
    label->is_new_search = request->start == 1 && (!earlier || earlier->is_trial) && !request->work;
    /* A work's editions come from the list in which the reader has seen its row. */
    g_autofree char *works_key = request->work && !earlier ? key_of_works(plan, request) : NULL;
    earlier = works_key ? find_set(self, works_key) : earlier;
    cached_set *chosen = earlier ? earlier : reuse_or_begin(self, plan, request);
    chosen->is_trial = request->is_trial;
    share_key(add_key(chosen, request->count == 0 ? counted_key : begun_key));
    if (request->count > 0 && counted && earlier == counted)
        remove_shared_key(self, counted_key);
    return chosen;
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

pending_search *set_cache_read(set_cache *cache, const search_plan *plan,
                               const search_request *request, page_fn *done, void *context)
{
    g_autofree char *list_key = key_of_list(plan, request);
    cached_set *named = list_key ? find_set(cache, list_key) : NULL;
    g_autofree char *client_query = named ? NULL : client_query_of(plan, request);
    set_label label = {0};
    cached_set *chosen = named ? named : choose_set(cache, plan, request, client_query, &label);
    if (list_key) {
        /* The reply that first says so may be lost, so a retry of that page must say so too. */
        g_autofree char *rerun_key = client_key("rerun", request->start, list_key);
        if (request->continues_list && request->start > 1 &&
            (!named || find_set(cache, rerun_key))) {
            label.rerun = true;
            share_key(add_key(chosen, rerun_key));
        }
        share_key(add_key(chosen, list_key));
    }
    return read_set(chosen, id_for(chosen, request), label,
                    request->count > 0 ? client_query : NULL, request, done, context);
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
    *hold = (set_hold){find_set(cache, id), {.data = hold}};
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

void set_cache_list_keys(const search_plan *plan, const search_request *request, GPtrArray *keys)
{
    g_autofree char *client_query = client_query_of(plan, request);
    g_ptr_array_add(keys, client_key("begun", 0, client_query));
    g_ptr_array_add(keys, client_key("counted", 0, client_query));
    char *list_key = key_of_list(plan, request);
    if (list_key)
        g_ptr_array_add(keys, list_key);
    if (list_key && request->start > 1)
        g_ptr_array_add(keys, client_key("rerun", request->start, list_key));
    if (request->work)
        g_ptr_array_add(keys, key_of_works(plan, request));
    if (request->start > 1) {
        g_ptr_array_add(keys, client_key("next", request->start, client_query));
        g_ptr_array_add(keys, client_key("mixed", 0, client_query));
    }
}

void set_cache_adopt(set_cache *cache, const search_plan *plan, const char *key,
                     const shared_set *shared)
{
    cached_set *set = find_set(cache, shared->journal_name);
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
