/* A list's first round, which begins before it is known which sources have hits. Once they have
 * answered, a source may be asked for more records, and a catalogue for its narrower search.
 *
 * `sources` is always the array of source_search that the list uses. `query` is NULL if there are
 * to be no narrower searches. */
#pragma once

#include "gateway/search/fetching/prepared_query.h"

/* How many records each of that many sources gives. */
size_t first_round_share(size_t source_count);

/* Call this when the sources' first fetches have been started. */
void first_round_begin(const GPtrArray *sources, prepared_query *query);

/* Call this whenever a source has made progress. It starts whichever fetches are then due. */
void first_round_continue(const GPtrArray *sources, prepared_query *query);

/* Call this when no source is fetching any more. */
void first_round_end(const GPtrArray *sources, const prepared_query *query);
