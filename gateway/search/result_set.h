/* One search's list, and the requests that are waiting for pages of it. */
#pragma once

#include "gateway/search/page.h"

typedef struct result_set result_set;
typedef struct reading reading;

/* `rested` is called from the loop whenever the set has done some work, and may free it if it is
 * not busy. */
result_set *result_set_new(loop *loop, const config_limits *limits, GPtrArray *sources,
                           const cql_query *query, loop_fn *rested, void *context);
void result_set_free(result_set *set);

/* Calls `done` later, from the loop, unless the reading is cancelled. Either ends the reading. */
reading *result_set_read(result_set *set, const request *request, bool rerun, page_fn *done,
                         void *context);
void reading_cancel(reading *reading);

bool result_set_is_busy(const result_set *set);

/* Whether it has given out a count or a position that must go on being true. */
bool result_set_has_served(const result_set *set);

bool result_set_has_faults(const result_set *set);
size_t result_set_memory(const result_set *set);
