/* A second search of a catalogue, for the few of its hits that are likely to be the best. It is a
 * source_search of its own, inside the one that it narrows.
 *
 * Whether it is needed shows only in the first search's count. But a catalogue that mostly needs it
 * is sent both at once, so that the reader waits for one answer and not for two in turn. The list
 * is the same either way, and does not wait for an answer that it does not need. */
#pragma once

#include "gateway/search/fetching/source_search.h"

/* Whether it is a catalogue that has given some of its hits quickly, and may be asked for more. */
bool narrower_search_may_begin(const source_search *self);

/* Fetches the first hits of a query that finds only some of this search's, and keeps them in
 * `early`. That may take a quarter of the source's timeout, on top of the timeout. If it fails, or
 * the query is NULL, there are none. */
void narrower_search_begin(source_search *self, const cql_query *query);

/* Whether its first fetch has just begun, and the catalogue is likely to need the narrower search
 * and has a session to spare for it. */
bool narrower_search_is_likely(const source_search *self);

/* Sends the query, unless it is NULL. narrower_search_begin() then uses the answer. */
void narrower_search_ask_ahead(source_search *self, const cql_query *query);

/* Call this when the round is over. It drops an answer that was not needed, even if that is still
 * to come. With `is_typical`, the search counts towards what the catalogue is likely to need. */
void narrower_search_end(source_search *self, bool is_typical);
