/* Decides what a batch does about sources that fail: whether a row is asked again, whether it waits
 * first, and whether a source is left out. A breaker (breaker.h) would let thousands of rows pass
 * without a source that is away for ten seconds. */
#pragma once

#include "gateway/search/searcher.h"

typedef struct outages outages;

/* The searcher and the database must outlive it. Free it after the searcher is closed, since result
 * sets refer to the databases that it gives. */
outages *outages_new(searcher *searcher, const database_settings *database);
void outages_free(outages *outages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(outages, outages_free)

/* Gives the database without the sources that are left out at present. It may have none. With
 * `is_unmerged`, each record is a hit of its own, and the sources take turns. */
const database_settings *outages_database(outages *outages, bool is_unmerged);

/* How many searches can run at once, so that none waits for a session of any source. */
size_t outages_searches_allowed(const outages *outages);

/* Whether the batch is waiting for a failing source. A try that begins then is not counted. */
bool outages_is_awaiting(const outages *outages);

/* Whether a source that is waited for is switched off, so that a try would be of no use. */
bool outages_must_pause(const outages *outages);

/* Notes how the sources have fared in a row's search, and returns whether to ask it again. */
bool outages_note(outages *outages, const result_page *page, size_t tries, size_t counted_tries);
