/* What is asked of the gateway. GET, POST, SOAP and the command line all make the same. */
#pragma once

#include "gateway/config/config.h"

/* It is read only during the call that takes it. */
typedef struct search_request {
    const database_settings *database;
    const cql_query *query;
    size_t start; /* from 1. In a scan, where the clause's term is to stand among the others */
    size_t count;
    const char *caller; /* whose share it takes, and whose earlier pages it must agree with */

    /* The rest may be left out. */
    sort_order order;     /* if the query has no sortBy */
    milliseconds timeout; /* shortens each source's */
    bool has_lifetime;
    milliseconds lifetime; /* of the result set's id */
    size_t sample;         /* how many of the first hits it needs too, to count facets in */
} search_request;

/* A request that is under way. It ends when it is answered or cancelled. */
typedef struct pending_search pending_search;
struct pending_search {
    void (*cancel)(pending_search *pending);
    struct search_progress (*progress)(const pending_search *pending,
                                       size_t most_hits); /* only of a search */
};
