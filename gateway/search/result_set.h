/* One search's list, and the requests that are waiting for pages of it. */
#pragma once

#include "gateway/cluster/journal.h"
#include "gateway/search/page.h"

typedef struct result_set result_set;

/* Whoever keeps it. Both are called from the loop. */
typedef struct {
    /* It has done some work. This may free it if it is not busy. */
    loop_fn *rested;
    /* That page, of a list with that fingerprint, is about to go to a request that has a reader. */
    void (*serving)(void *context, const char *reader, const char *fingerprint, result_page *page);
    void *context;
} result_set_owner;

/* `journal` may be NULL. It, the limits and the plan's breakers outlive the set. */
result_set *result_set_new(loop *loop, const config_limits *limits, const search_plan *plan,
                           journal *journal, result_set_owner owner);

/* No errand may be out. */
void result_set_free(result_set *set);

/* Calls `done` later, from the loop, unless the errand is cancelled. `reader` is for the owner, and
 * may be NULL. */
pending_search *result_set_read(result_set *set, const search_request *request,
                                const set_label *label, const char *reader, page_fn *done,
                                void *context);

/* Whether a request is waiting for it, or it has work in hand. */
bool result_set_is_busy(const result_set *set);

/* Whether it has answered a request, and has something that later ones must agree with. */
bool result_set_has_served(const result_set *set);
bool result_set_has_faults(const result_set *set);

/* The bytes that it takes, and the caller whom they are counted against. */
size_t result_set_memory(const result_set *set);
const char *result_set_caller(const result_set *set);

/* That caller has more than its share. Those of its requests fail that would make the set grow. */
void result_set_stop_growing(result_set *set);

/* Whether the last request that it has answered failed for lack of memory. */
bool result_set_has_outgrown(const result_set *set);
