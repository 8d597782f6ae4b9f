/* The result sets that are alive, and which of them answers a request.
 *
 * Only a request that starts at position 1 can be a new search. Later positions come from the set
 * that the same caller last saw for that query. */
#pragma once

#include "gateway/search/result_set.h"

typedef struct set_cache set_cache;

/* What a result set's id leads to. It lasts until the loop's next turn. */
typedef struct {
    const database_settings *database;
    const char *query; /* see set_label */
} set_origin;

set_cache *set_cache_new(loop *loop, const config_limits *limits);

/* No errand may be out. */
void set_cache_free(set_cache *cache);

/* See result_set_read(). */
errand *set_cache_read(set_cache *cache, const search_plan *plan, const request *request,
                       page_fn *done, void *context);

/* NULL if there is no such set, or its id has been idle for too long. This counts as using it. */
const set_origin *set_cache_find(set_cache *cache, const char *id);

/* The same as set_cache_read(), for an id that has just been found. */
errand *set_cache_read_id(set_cache *cache, const char *id, const request *request, page_fn *done,
                          void *context);
