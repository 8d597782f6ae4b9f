/* One search's list, and the requests that are waiting for pages of it. */
#pragma once

#include "gateway/search/journal.h"
#include "gateway/search/page.h"

typedef struct result_set result_set;

/* `rested` is called from the loop whenever the set has done some work, and may free it if it is
 * not busy. `journal` may be NULL, and outlives it. */
result_set *result_set_new(loop *loop, const config_limits *limits, const search_plan *plan,
                           journal *journal, loop_fn *rested, void *context);
void result_set_free(result_set *set);

/* Calls `done` later, from the loop, unless the errand is cancelled. */
errand *result_set_read(result_set *set, const request *request, const set_label *label,
                        page_fn *done, void *context);

bool result_set_is_busy(const result_set *set);

/* Whether it has answered a request, and has something that later ones must agree with. */
bool result_set_has_served(const result_set *set);

bool result_set_has_faults(const result_set *set);
size_t result_set_memory(const result_set *set);
