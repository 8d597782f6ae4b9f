/* One search's hit list, and the requests that are waiting for pages of it or of its works.
 *
 * The set answers each request as soon as the list has its page or cannot get it, and meanwhile
 * makes the list grow for the request that is first in the queue. */
#pragma once

#include "gateway/search/list/hit_list.h"

typedef struct result_set result_set;

/* The set calls these from the loop, and never from within one of the functions below. */
typedef struct {
    /* The set has done some work, so its memory may have changed. The owner may free it here,
     * unless it is busy. */
    loop_fn *worked;
    /* The page is about to answer a request that has a `client_query`. The owner may still change
     * the page's label. See hit_list_fingerprint() for `fingerprint`. */
    void (*before_page)(void *context, const char *client_query, const char *fingerprint,
                        result_page *page);
    void *context;
} result_set_owner;

/* `journal` is NULL unless other nodes share the set. The journal, the limits and the plan's array
 * of breakers must outlive the set. */
result_set *result_set_new(loop *loop, const config_limits *limits, const search_plan *plan,
                           journal *journal, result_set_owner owner);

/* No request may be pending. */
void result_set_free(result_set *set);

/* Calls `done` later, from the loop, unless the request is cancelled. The page gets that label.
 * `client_query` is only passed on to the owner, and may be NULL. */
pending_search *result_set_read(result_set *set, const search_request *request,
                                const set_label *label, const char *client_query, page_fn *done,
                                void *context);

/* Whether a request is waiting, or the set has work of its own to finish. */
bool result_set_is_busy(const result_set *set);

/* Whether it has answered a request with something that later answers must agree with. */
bool result_set_has_served(const result_set *set);

/* Whether a source has failed for a reason other than the query. */
bool result_set_has_faults(const result_set *set);

size_t result_set_memory(const result_set *set);

/* The caller whom the set's memory is counted against. */
const char *result_set_caller(const result_set *set);

/* Tells the set that its caller has more than a share of the memory. Those waiting requests of that
 * caller which need the list to grow then fail, and the list frees what it can. */
void result_set_stop_growing(result_set *set);

/* Whether the last request that it answered failed for lack of memory. */
bool result_set_ran_out_of_memory(const result_set *set);
