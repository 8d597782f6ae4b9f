/* Makes a search_plan of a request, and finds the result set that is to answer it. Among several
 * nodes, it first asks Redis for the sets that the others have begun. */
#pragma once

#include "gateway/search/sets/set_cache.h"

/* What it points to must outlive the search, but for the array, which the search references. */
typedef struct {
    const config *config;
    GPtrArray *breakers; /* one for each source of the request's database */
    set_cache *sets;
    tasks *tasks;
    incoming_replies *incoming;
    redis *redis; /* NULL unless there are other nodes */
} search_planner_spec;

/* Like searcher_search(), but it counts no facets. */
pending_search *search_planner_begin(const search_planner_spec *spec, const search_request *request,
                                     page_fn *done, void *context, diag **problem);
