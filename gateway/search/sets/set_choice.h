/* Chooses the result set that answers a request.
 *
 * Many clients page by repeating their query with a later start position, and never send the set's
 * id. So a request for position 21 goes to the set in which that caller's last page of that query
 * ended at 20, or else to the set that the caller began last. Only if there is neither is the
 * search run again, and then the page is labelled as a rerun. A request for position 1 is a new
 * search, unless that caller ran the same search less than `result-reuse` ago. A request that names
 * a list goes to the set that answered that name and query before, at whatever position. */
#pragma once

#include "gateway/search/sets/set_cache.h"

/* Chooses or begins a set, and calls `done` later with the page, unless it is cancelled. */
pending_search *set_choice_read(set_cache *cache, const search_plan *plan,
                                const search_request *request, page_fn *done, void *context);

/* Adds the keys that set_choice_read() will look for, and that other nodes may have. The array
 * takes them over. */
void set_choice_list_keys(const search_plan *plan, const search_request *request, GPtrArray *keys);
