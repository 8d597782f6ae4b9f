/* Which set answers a request. */
#include "gateway/search/set_entry.h"

#include <string.h>

enum { READER_DIGITS = 32 };

static claim *add_id(entry *target, const char *text, milliseconds lifetime)
{
    claim *id = entry_add_claim(target, text);
    id->lifetime = lifetime;
    target->ids = g_slist_prepend(target->ids, id);
    return id;
}

static bool has_expired(const claim *id)
{
    return !id->is_in_use && loop_now(id->entry->cache->loop) - id->used > id->lifetime;
}

static milliseconds lifetime_for(const set_cache *self, const search_request *request)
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

static pending_search *read_entry(entry *chosen, claim *id, bool rerun, const char *reader,
                                  const search_request *request, page_fn *done, void *context)
{
    set_label label = {.query = chosen->query, .rerun = rerun};
    if (id) {
        g_strlcpy(label.id, id->key, sizeof label.id);
        label.lifetime = id->lifetime;
        id->is_in_use = true;
        journal_claim(chosen->cache->redis, chosen->journal, id->key, id->lifetime);
    }
    pending_search *begun = result_set_read(chosen->set, request, &label, reader, done, context);
    entry_account(chosen);
    return begun;
}

/* The caller frees it. */
static char *reader_key(const char *kind, const char *reader, size_t position)
{
    return g_strdup_printf("%s %zu %s", kind, position, reader);
}

static void claim_everywhere(entry *target, const char *key)
{
    journal_claim(target->cache->redis, target->journal, entry_add_claim(target, key)->key, 0);
}

static void drop_claim_everywhere(set_cache *self, const char *key)
{
    g_hash_table_remove(self->claims, key);
    journal_claim(self->redis, NULL, key, 0);
}

static void on_serving(void *context, const char *reader, const char *fingerprint,
                       result_page *answer)
{
    entry *self = context;
    set_cache *cache = self->cache;
    size_t next = answer->start + answer->hits->len;
    g_autofree char *next_key = reader_key("next", reader, next);
    g_autofree char *mixed_key = reader_key("mixed", reader, 0);
    if (answer->hits->len > 0 && next <= answer->total)
        claim_everywhere(self, next_key);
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
                                (result_set_owner){entry_on_rested, on_serving, fresh});
    g_queue_push_tail_link(&self->entries, &fresh->link);
    if (journal)
        entry_add_claim(fresh, journal_name(journal));
    return fresh;
}

static entry *begin_search(set_cache *self, const char *key, const search_plan *plan,
                           const char *caller)
{
    entry *fresh = add_entry(self, plan, journal_begin(self->redis, self->limits, plan, caller));
    entry_add_claim(fresh, key);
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
        known = shared->lifetime > 0 ? add_id(target, key, shared->lifetime)
                                     : entry_add_claim(target, key);
    known->lifetime = shared->lifetime;
    known->used = loop_now(cache->loop);
    entry_account(target);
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
    g_autofree char *order = sort_order_describe(&plan->asked.order);
    g_autofree char *text = g_strjoin("\n", whose, plan->scope, order, query, NULL);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[READER_DIGITS] = '\0';
    return digest;
}

void set_cache_add_keys(const search_plan *plan, const search_request *request, GPtrArray *keys)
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

static entry *find_or_begin(set_cache *self, const search_plan *plan, const search_request *request)
{
    /* Those who will wait for different times cannot share what they have waited for. */
    g_autofree char *patience = g_strdup_printf("%" G_GINT64_FORMAT, request->timeout);
    g_autofree char *key = digest_of_search(plan, patience, plan->query_text);
    entry *newest = entry_under(self, key);
    return newest && is_fresh(newest) ? newest : begin_search(self, key, plan, request->caller);
}

/* The set whose last page for the reader ended just before that position; or NULL. */
static entry *take_continued(set_cache *self, const char *reader, const search_request *request)
{
    g_autofree char *key = reader_key("next", reader, request->start);
    entry *continued = request->count > 0 ? entry_under(self, key) : NULL;
    if (continued)
        drop_claim_everywhere(self, key);
    return continued;
}

/* `*rerun` is set if the set that the reader's earlier pages came from is gone. */
static entry *choose_set(set_cache *self, const search_plan *plan, const search_request *request,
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
    claim_everywhere(chosen, request->count == 0 ? counted_key : begun_key);
    if (request->count > 0 && counted && earlier == counted)
        drop_claim_everywhere(self, counted_key);
    return chosen;
}

pending_search *set_cache_read(set_cache *cache, const search_plan *plan,
                               const search_request *request, page_fn *done, void *context)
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
    entry_touch(found->entry);
    found->used = found->entry->used;
    return found->entry->query;
}

pending_search *set_cache_read_id(set_cache *cache, const char *id, const search_request *request,
                                  page_fn *done, void *context)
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

pending_search *set_hold_read(const set_hold *hold, const search_request *request, page_fn *done,
                              void *context)
{
    return hold->entry ? read_entry(hold->entry, NULL, false, NULL, request, done, context) : NULL;
}

void set_hold_release(set_hold *hold)
{
    if (hold->entry) {
        g_queue_unlink(&hold->entry->holds, &hold->link);
        entry_on_rested(hold->entry);
    }
    g_free(hold);
}

void set_cache_outdate(set_cache *cache)
{
    for (GList *link = cache->entries.head; link; link = link->next)
        ((entry *)link->data)->began = loop_now(cache->loop) - cache->limits->result_reuse;
}
