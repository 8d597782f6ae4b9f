/* A scan of one index at every source, as one list of terms. */
#pragma once

#include "gateway/search/incoming.h"
#include "gateway/search/page.h"

/* Calls `done` later, unless the errand is cancelled. NULL, and a diagnostic, for a bad request. */
pending_search *scan_begin(loop *loop, tasks *tasks, incoming_replies *incoming,
                           GPtrArray *breakers, const config_limits *limits,
                           const search_request *request, page_fn *done, void *context,
                           diag **problem);
