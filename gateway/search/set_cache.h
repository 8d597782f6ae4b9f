/* The result sets that are alive, and which of them answers a request.
 *
 * Only a request that starts at position 1 can be a new search. Later positions come from the set
 * in which the same caller's last page ended just before them, or else from the one that it began
 * last.
 *
 * The sets that are in use may take `result-memory`, and so may those that are not. Past that, the
 * caller who has the most gives way. */
#pragma once

#include "gateway/search/breaker.h"
#include "gateway/search/result_set.h"

typedef struct set_cache set_cache;

/* `redis` may be NULL. Both it and the limits outlive the cache. */
set_cache *set_cache_new(loop *loop, const config_limits *limits, redis *redis);

size_t set_cache_memory(const set_cache *cache);

/* A store has just been written to, so no set is as good as a new search. */
void set_cache_outdate(set_cache *cache);

/* Drops the sets that a source has a part in, none of which may have an errand out. */
void set_cache_forget(set_cache *cache, const breaker *breaker);

/* Adds the keys by which set_cache_read() will look for what the caller has seen. */
void set_cache_add_keys(const search_plan *plan, const search_request *request, GPtrArray *keys);

/* Makes such a key, or an id, lead to a set that any node may have begun. */
void set_cache_adopt(set_cache *cache, const search_plan *plan, const char *key,
                     const shared_claim *shared);

/* No errand may be out. */
void set_cache_free(set_cache *cache);

/* See result_set_read(). */
pending_search *set_cache_read(set_cache *cache, const search_plan *plan,
                               const search_request *request, page_fn *done, void *context);

/* The set's query, until the loop's next turn: see set_label. NULL if there is no such set in that
 * scope, or its id has been idle for too long. This counts as using it. */
const char *set_cache_find(set_cache *cache, const char *id, const char *scope);

/* The same as set_cache_read(), for an id that has just been found. */
pending_search *set_cache_read_id(set_cache *cache, const char *id, const search_request *request,
                                  page_fn *done, void *context);

/* Counts a set as in use until it is released, for reading page after page. The id is that of the
 * page that is being handed over. */
typedef struct set_hold set_hold;
set_hold *set_cache_hold(set_cache *cache, const char *id);
void set_hold_release(set_hold *hold);

/* See result_set_read(). NULL if the set has had to give way all the same. */
pending_search *set_hold_read(const set_hold *hold, const search_request *request, page_fn *done,
                              void *context);
