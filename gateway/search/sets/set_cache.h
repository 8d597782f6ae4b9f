/* The result sets that this node keeps, each under the keys that set_keys.h describes.
 *
 * The sets that are in use may take `result-memory` together, and so may those that are not. Beyond
 * that, the caller who has the most loses a set. */
#pragma once

#include "gateway/cluster/set_directory.h"
#include "gateway/search/breaker.h"
#include "gateway/search/result_page.h"
#include "gateway/search/search_plan.h"

typedef struct set_cache set_cache;

/* `redis` is NULL unless there are other nodes. It and the limits must outlive the cache. */
set_cache *set_cache_new(loop *loop, const config_limits *limits, redis *redis);

/* No request may be pending. */
void set_cache_free(set_cache *cache);

size_t set_cache_memory(const set_cache *cache);

/* Keeps new searches from reusing any present set, as after a write to a store. Paging goes on. */
void set_cache_outdate(set_cache *cache);

/* Drops the sets that search the breaker's source. None of them may have a pending request. */
void set_cache_forget(set_cache *cache, const breaker *breaker);

/* ---- Sets by their keys. A set lasts until the loop's next turn, at least. ---- */

typedef struct cached_set cached_set;

/* Returns NULL if the key leads to no set at this node. */
cached_set *set_cache_find(const set_cache *cache, const char *key);

/* Begins a set, which only this node finds by that key. */
cached_set *set_cache_begin(set_cache *cache, const search_plan *plan, const char *caller,
                            const char *key);

/* These two take effect at every node. A key that is added no longer leads to any other set. */
void cached_set_add_key(cached_set *set, const char *key);
void set_cache_remove_key(set_cache *cache, const char *key);

/* Whether it was begun less than `result-reuse` ago. */
bool cached_set_is_recent(const cached_set *set);

/* Whether it has served nothing yet, or is recent and no source has failed in it. */
bool cached_set_is_as_good_as_new(const cached_set *set);

/* A trial is a set that the gateway has searched for itself, and no client has asked for yet. */
bool cached_set_is_trial(const cached_set *set);
void cached_set_mark_trial(cached_set *set, bool is_trial);

/* Calls `done` later with the page, unless it is cancelled. The set fills in the label's id and
 * query. Unless `client_query` is NULL, it also notes where that client's next page will start. */
pending_search *cached_set_read(cached_set *set, set_label label, const char *client_query,
                                const search_request *request, page_fn *done, void *context);

/* ---- Sets by their ids ---- */

/* Returns the query of the set with that id, which is valid until the loop's next turn. Returns
 * NULL if the scope has no such set, or the id has expired. This counts as using the id. */
const char *set_cache_query_of(set_cache *cache, const char *id, const char *scope);

/* Like cached_set_read(), for an id that set_cache_query_of() has just found. */
pending_search *set_cache_read_id(set_cache *cache, const char *id, const search_request *request,
                                  page_fn *done, void *context);

/* A hold counts a set as in use, so that it is not dropped between one page and the next. */
typedef struct set_hold set_hold;

/* Call this from a page_fn, with the id of the page that it has been given. */
set_hold *set_cache_hold(set_cache *cache, const char *id);
void set_hold_release(set_hold *hold);

/* Like cached_set_read(). Returns NULL if the hold has been broken for lack of memory. */
pending_search *set_hold_read(const set_hold *hold, const search_request *request, page_fn *done,
                              void *context);

/* Among several nodes, a request may be about a set that this node does not have. So its keys are
 * first looked up in the set directory, and each set that is found there is adopted. */

/* Makes the key, which may be an id, lead to this node's copy of the shared set. If there is no
 * copy yet, one is made from the plan, which must be that of the shared set's own search. */
void set_cache_adopt(set_cache *cache, const search_plan *plan, const char *key,
                     const shared_set *shared);
