/* The result sets that are alive, and which of them answers a request.
 *
 * Only a request that starts at position 1 can be a new search. Later positions come from the set
 * that the same caller last saw for that query. */
#pragma once

#include "gateway/search/result_set.h"

typedef struct set_cache set_cache;

set_cache *set_cache_new(loop *loop, const config_limits *limits);

/* No reading may be out. */
void set_cache_free(set_cache *cache);

/* `sources` are those of the request's database. See result_set_read(). */
reading *set_cache_read(set_cache *cache, const request *request, GPtrArray *sources, page_fn *done,
                        void *context);
