/* A search or a scan as it is asked of the gateway, by any front end or command. */
#pragma once

#include "base/secret.h"
#include "gateway/config/config.h"

typedef enum {
    GROUP_UNSTATED, /* as the result set that the query names was grouped; or else GROUP_NONE */
    GROUP_NONE,
    GROUP_WORKS,
} grouping;

/* What becomes of the correction of a query that finds nothing: see corrected_search.h. */
typedef enum {
    CORRECTION_UNWANTED,
    CORRECTION_SUGGESTED,
    CORRECTION_APPLIED, /* the page has the corrected query's hits */
} correction_use;

/* Names a work by one of its records. It is 0 for none. */
typedef guint64 work_id;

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
    bool explains;          /* each hit of a new search is to say how it got its score */
    grouping group;
    work_id work;              /* if it is not 0, the list is of that work's editions */
    bool with_editions;        /* each work on the page is to come with all its editions */
    bool takes_known_editions; /* those are only the ones among the hits that the page needs */
    correction_use correcting;
    const char *correction; /* an earlier page's, to be applied without trying the query itself */
    char list[SECRET_SIZE]; /* a name by which a reader comes back to the same set; or "" */
    bool continues_list;    /* an earlier page has had that name */
    bool is_trial; /* the gateway asks for itself, so a client's same search is a new one */
} search_request;

/* Reads the request's `group` from "works" or "none", and its `work` from an id in the form of
 * work_id_text(). Each returns false for any other text, and does nothing for NULL. */
bool search_request_read_group(search_request *request, const char *text);
bool search_request_read_work(search_request *request, const char *text);

/* Whether it asks for works, or for the editions of one. */
static inline bool search_request_groups(const search_request *request)
{
    return request->group == GROUP_WORKS || request->work;
}

/* A scan's terms are in no result set, so a front end counts this much for them beforehand. */
size_t search_request_scan_memory(const search_request *scan, const config_limits *limits);

const char *work_id_text(arena *arena, work_id id);

/* A request that is under way. It is freed after its callback, or when it is cancelled. */
typedef struct pending_search pending_search;
struct pending_search {
    void (*cancel)(pending_search *pending);
    /* Tells how the search stands, with up to that many records. It is NULL for a scan. */
    struct search_progress (*progress)(const pending_search *pending, size_t most_hits);
};
