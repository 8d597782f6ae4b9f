#include "gateway/search/set_cache.h"

#include "base/usage.h"
#include "gateway/search/paging_history.h"

#include <string.h>

/* What a claim takes beyond its key, and an entry beyond its list. */
enum { CLAIM_OVERHEAD = 160, ENTRY_OVERHEAD = 1024 };

/* A caller that has more than this part of the memory of unused sets loses its own first. */
enum { LARGE_SHARE = 4 };

enum { READER_DIGITS = 32 };

struct set_cache {
    loop *loop;
    const config_limits *limits;
    redis *redis;
    GQueue entries;     /* the one that was used longest ago comes first */
    GHashTable *claims; /* by key */
    usage in_use;
    usage unused;
    paging_history *history;
    guint64 sets_begun;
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
    guint64 number;
    GQueue holds;
    usage_item memory;
    size_t claim_memory;
} entry;

struct set_hold {
    entry *entry; /* NULL once it has been broken */
    GList link;
};

/* A way to a set. A search's key leads to its newest set; a reader's keys lead to those that it
 * began, had counted, or has read up to a position; and an id and a journal's name are keys too. */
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
    usage_remove(&self->memory);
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
        (is_in_use(oldest) ? touch : drop)(oldest);
    }
    if (self->entries.head)
        timer_start(self->expiry, self->limits->result_idle);
}

static entry *oldest_unused(set_cache *self)
{
    const caller_usage *heaviest = usage_heaviest(&self->unused);
    if (heaviest->amount > self->limits->result_memory / LARGE_SHARE)
        return ((const usage_item *)heaviest->items.head->data)->owner;
    while (((const entry *)self->entries.head->data)->memory.caller->table != &self->unused)
        touch(self->entries.head->data);
    return self->entries.head->data;
}

static void sweep(void *context)
{
    set_cache *self = context;
    while (self->unused.total > self->limits->result_memory)
        drop(oldest_unused(self));
    expire(self);
}

static void account(entry *self)
{
    usage_set(is_in_use(self) ? &self->cache->in_use : &self->cache->unused, &self->memory,
              result_set_caller(self->set),
              ENTRY_OVERHEAD + strlen(self->query) + self->claim_memory +
                  result_set_memory(self->set));
    touch(self);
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
    const caller_usage *heaviest = usage_heaviest(&cache->in_use);
    stop_growing(usage_largest_item(heaviest)->owner);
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

static void on_rested(void *context)
{
    entry *self = context;
    set_cache *cache = self->cache;
    bool is_busy = is_in_use(self);
    account(self);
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

static errand *read_entry(entry *chosen, claim *id, bool rerun, const char *reader,
                          const request *request, page_fn *done, void *context)
{
    set_label label = {.query = chosen->query, .rerun = rerun};
    if (id) {
        g_strlcpy(label.id, id->key, sizeof label.id);
        label.lifetime = id->lifetime;
        id->is_in_use = true;
        journal_claim(chosen->cache->redis, chosen->journal, id->key, id->lifetime);
    }
    errand *begun = result_set_read(chosen->set, request, &label, reader, done, context);
    account(chosen);
    return begun;
}

/* The caller frees it. */
static char *reader_key(const char *kind, const char *reader, size_t position)
{
    return g_strdup_printf("%s %zu %s", kind, position, reader);
}

static void stake_everywhere(entry *target, const char *key)
{
    journal_claim(target->cache->redis, target->journal, stake(target, key)->key, 0);
}

static void unstake_everywhere(set_cache *self, const char *key)
{
    g_hash_table_remove(self->claims, key);
    journal_claim(self->redis, NULL, key, 0);
}

static void on_serving(void *context, const char *reader, const char *fingerprint, page *answer)
{
    entry *self = context;
    set_cache *cache = self->cache;
    size_t next = answer->start + answer->hits->len;
    g_autofree char *next_key = reader_key("next", reader, next);
    g_autofree char *mixed_key = reader_key("mixed", reader, 0);
    if (answer->hits->len > 0 && next <= answer->total)
        stake_everywhere(self, next_key);
    if (self->journal)
        journal_note_reader(self->journal, reader, fingerprint, mixed_key);

    served_page served = {reader,
                          self->number,
                          fingerprint,
                          answer->hits->len < answer->total,
                          loop_now(cache->loop),
                          cache->limits->result_idle};
    bool is_mixed = paging_history_note(cache->history, &served) ||
                    g_hash_table_contains(cache->claims, mixed_key);
    answer->set.rerun |= is_mixed && answer->start > 1;
}

static entry *add_entry(set_cache *self, const search_plan *plan, journal *journal)
{
    entry *fresh = g_new(entry, 1);
    *fresh = (entry){.cache = self,
                     .query = g_strdup(plan->query_text),
                     .breakers = g_ptr_array_ref(plan->breakers),
                     .journal = journal,
                     .link.data = fresh,
                     .number = ++self->sets_begun,
                     .memory.owner = fresh,
                     .began = loop_now(self->loop)};
    g_strlcpy(fresh->scope, plan->scope, sizeof fresh->scope);
    fresh->set = result_set_new(self->loop, self->limits, plan, journal,
                                (result_set_owner){on_rested, on_serving, fresh});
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

/* A query may be long, and is in several keys. The caller frees the digest. */
static char *digest_of_search(const search_plan *plan, const char *whose, const char *query)
{
    g_autofree char *order = sort_order_describe(&plan->question.order);
    g_autofree char *text = g_strjoin("\n", whose, plan->scope, order, query, NULL);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[READER_DIGITS] = '\0';
    return digest;
}

void set_cache_add_keys(const search_plan *plan, const request *request, GPtrArray *keys)
{
    g_autofree char *reader = digest_of_search(plan, request->caller, plan->asked_text);
    g_ptr_array_add(keys, reader_key("begun", reader, 0));
    g_ptr_array_add(keys, reader_key("counted", reader, 0));
    if (request->start > 1) {
        g_ptr_array_add(keys, reader_key("next", reader, request->start));
        g_ptr_array_add(keys, reader_key("mixed", reader, 0));
    }
}

static entry *entry_under(const set_cache *self, const char *key)
{
    const claim *found = g_hash_table_lookup(self->claims, key);
    return found ? found->entry : NULL;
}

static entry *find_or_begin(set_cache *self, const search_plan *plan, const request *request)
{
    /* Those who will wait for different times cannot share what they have waited for. */
    g_autofree char *patience = g_strdup_printf("%" G_GINT64_FORMAT, request->timeout);
    g_autofree char *key = digest_of_search(plan, patience, plan->query_text);
    entry *newest = entry_under(self, key);
    return newest && is_fresh(newest) ? newest : begin_search(self, key, plan);
}

/* The set whose last page for the reader ended just before that position; or NULL. */
static entry *take_continued(set_cache *self, const char *reader, const request *request)
{
    g_autofree char *key = reader_key("next", reader, request->start);
    entry *continued = request->count > 0 ? entry_under(self, key) : NULL;
    if (continued)
        unstake_everywhere(self, key);
    return continued;
}

/* `*rerun` is set if the set that the reader's earlier pages came from is gone. */
static entry *choose_set(set_cache *self, const search_plan *plan, const request *request,
                         const char *reader, bool *rerun)
{
    g_autofree char *begun_key = reader_key("begun", reader, 0);
    g_autofree char *counted_key = reader_key("counted", reader, 0);
    entry *begun = entry_under(self, begun_key);
    entry *counted = entry_under(self, counted_key);
    entry *continued = take_continued(self, reader, request);
    if (continued && begun && continued != begun)
        return continued;

    /* A first page must agree with the count before it, but a count does not disturb paging. */
    entry *earlier = continued ? continued : begun ? begun : counted;
    if (request->start == 1)
        earlier = counted && request->count > 0 && is_recent(counted) ? counted : NULL;
    *rerun = request->start > 1 && !earlier;
    entry *chosen = earlier ? earlier : find_or_begin(self, plan, request);
    stake_everywhere(chosen, request->count == 0 ? counted_key : begun_key);
    if (request->count > 0 && counted && earlier == counted)
        unstake_everywhere(self, counted_key);
    return chosen;
}

errand *set_cache_read(set_cache *cache, const search_plan *plan, const request *request,
                       page_fn *done, void *context)
{
    g_autofree char *reader = digest_of_search(plan, request->caller, plan->asked_text);
    bool rerun = false;
    entry *chosen = choose_set(cache, plan, request, reader, &rerun);
    return read_entry(chosen, id_for(chosen, lifetime_for(cache, request)), rerun,
                      request->count > 0 ? reader : NULL, request, done, context);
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
    return read_entry(found->entry, found, false, NULL, request, done, context);
}

set_hold *set_cache_hold(set_cache *cache, const char *id)
{
    set_hold *hold = g_new(set_hold, 1);
    *hold = (set_hold){entry_under(cache, id), {.data = hold}};
    if (hold->entry)
        g_queue_push_tail_link(&hold->entry->holds, &hold->link);
    return hold;
}

errand *set_hold_read(const set_hold *hold, const request *request, page_fn *done, void *context)
{
    return hold->entry ? read_entry(hold->entry, NULL, false, NULL, request, done, context) : NULL;
}

void set_hold_release(set_hold *hold)
{
    if (hold->entry) {
        g_queue_unlink(&hold->entry->holds, &hold->link);
        on_rested(hold->entry);
    }
    g_free(hold);
}

size_t set_cache_memory(const set_cache *cache)
{
    return cache->in_use.total + cache->unused.total;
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
                        .in_use = usage_new(),
                        .unused = usage_new(),
                        .history = paging_history_new(),
                        .expiry = timer_new(loop, sweep, self)};
    return self;
}

void set_cache_free(set_cache *cache)
{
    while (cache->entries.head)
        drop(cache->entries.head->data);
    g_hash_table_unref(cache->claims);
    usage_clear(&cache->in_use);
    usage_clear(&cache->unused);
    paging_history_free(cache->history);
    timer_free(cache->expiry);
    g_free(cache);
}
