/* The sources of one search or scan together: what they have given, and the time that they have for
 * a request. `sources` is always an array of source_search. */
#pragma once

#include "gateway/search/fetching/source_search.h"

static inline source_search *source_search_at(const GPtrArray *sources, guint i)
{
    return sources->pdata[i];
}

bool source_searches_any_fetching(const GPtrArray *sources);

/* Stops counting the terms of their scans as replies that are coming in. */
void source_searches_forget_incoming(const GPtrArray *sources);

/* Adds each source's report to `reports`, which does not own them. */
void source_searches_report(const GPtrArray *sources, GPtrArray *reports);

/* How many have answered the last fetch, and had hits in the first. */
guint source_searches_count_with_hits(const GPtrArray *sources);

/* How many records they have still to give, less those that have been listed early. */
size_t source_searches_count_unseen(const GPtrArray *sources);

/* Whether some of their hits may turn out to be none. */
bool source_searches_may_omit(const GPtrArray *sources);

/* Whether one has failed for a reason other than the query. */
bool source_searches_have_faults(const GPtrArray *sources);

size_t source_searches_memory(const GPtrArray *sources);

/* A digest of each one's count, failure and first `records` records. The caller frees it. */
char *source_searches_fingerprint(const GPtrArray *sources, size_t records);

/* Starts the clocks for a new request. Each source gets its timeout, or `shorter` if that is above
 * 0 and less, to spend on all the fetches that the request needs. A source's clock stands still
 * while it waits for the others, so the request has a deadline too: the longest timeout plus a
 * grace of a quarter of it, and of at least 0.5 s. With `timeout: 8s`, that is 10 s. */
void source_searches_renew(const GPtrArray *sources, milliseconds shorter);

/* Moves the request's deadline so that at least the grace is left. After a source has hung, the
 * others need that time for their remaining rounds. */
void source_searches_grant_grace(const GPtrArray *sources);

/* Moves the request's deadline by the time that the gateway's own work has taken. */
void source_searches_postpone(const GPtrArray *sources, milliseconds time);
