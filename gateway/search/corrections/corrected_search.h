/* A search that looks for a correction when it finds nothing, as its request's `correcting` says.
 * The page's `correction` tells the outcome.
 *
 * A source that has failed may have the words as they were typed, so a correction is then only
 * suggested, and only the other sources are asked for it. Looking for one takes a quarter of the
 * longest timeout at most. */
#pragma once

#include "gateway/search/searcher.h"

/* Like searcher_search(). */
pending_search *corrected_search_begin(searcher *searcher, const search_request *request,
                                       page_fn *done, void *context, diag **problem);
