/* From a request to the plan of a search, and to the result set that answers it. */
#pragma once

#include "gateway/search/searcher.h"
#include "gateway/search/set_cache.h"

/* The caller frees the array. */
GPtrArray *planning_breakers(const searcher *searcher, const database_settings *database);

/* The ids that a request names, and the keys of the sets that its caller has seen or had counted.
 * The caller frees the array. NULL, and a diagnostic, for a request that cannot be made. */
GPtrArray *planning_keys(const searcher *searcher, const search_request *request, diag **problem);

/* Makes such a key lead where it does at another node, if that set is in the request's scope. */
void planning_adopt(const searcher *searcher, const search_request *request, const char *key,
                    const shared_claim *claim);

/* searcher_search() with the result sets that this node knows. */
pending_search *planning_search(const searcher *searcher, const search_request *request,
                                page_fn *done, void *context, diag **problem);
