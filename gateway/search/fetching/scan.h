/* Scans one index at every source, and merges their terms into one list. */
#pragma once

#include "gateway/search/incoming_replies.h"
#include "gateway/search/result_page.h"

/* Calls `done` later, unless the scan is cancelled. Returns NULL and a diagnostic for a bad
 * request. `breakers` has one for each source, and is read only during the call. */
pending_search *scan_begin(loop *loop, tasks *tasks, incoming_replies *incoming,
                           GPtrArray *breakers, const config_limits *limits,
                           const search_request *request, page_fn *done, void *context,
                           diag **problem);
