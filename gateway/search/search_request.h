/* A search or a scan as it is asked of the gateway, by any front end or command. */
#pragma once

#include "gateway/config/config.h"

/* A request need only be valid during the call that is given it. */
typedef struct search_request {
    const database_settings *database;
    const cql_query *query;
    size_t start; /* counts from 1; in a scan, the position of the query's term on the page */
    size_t count;
    const char *caller; /* whose share it takes, and whose earlier pages it must agree with */

    /* The rest may be left out. */
    sort_order order;     /* it may be given only if the query has no sortBy */
    milliseconds timeout; /* if above 0, no source gets longer than this */
    bool has_lifetime;
    milliseconds lifetime;  /* of the result set's id */
    size_t sample;          /* how many of the first hits it needs too, to count facets in */
    facet_selection facets; /* what the stores are to count among all their hits */
} search_request;

/* A request that is under way. It is freed after its callback, or when it is cancelled. */
typedef struct pending_search pending_search;
struct pending_search {
    void (*cancel)(pending_search *pending);
    /* Tells how the search stands, with up to that many records. It is NULL for a scan. */
    struct search_progress (*progress)(const pending_search *pending, size_t most_hits);
};
