/* The way in to this folder: the open sources of one config, and searches and scans of them.
 *
 * A search goes to search_planner.c, which makes its plan, and to set_choice.c, which chooses its
 * result set. It waits in result_set.c while hit_list.c grows the merged list in rounds. For each
 * round, source_search.c fetches records from one source, and hit_ordering.c makes hits of them.
 *
 * All functions must be called on the loop. */
#pragma once

#include "base/io/redis.h"
#include "base/io/workers.h"
#include "gateway/search/breaker.h"
#include "gateway/search/correction_notes.h"
#include "gateway/search/incoming_replies.h"
#include "gateway/search/result_page.h"

typedef struct searcher searcher;

/* Opens every source of the config. It connects only to SQL databases; other sources are first
 * contacted when they are searched. */
searcher *searcher_open(const config *config, loop *loop, GError **error);

/* Like searcher_open(), for one of several nodes. `redis` may be NULL, and must outlive the
 * searcher. See session_quota_new() for `node`. */
searcher *searcher_open_node(const config *config, loop *loop, redis *redis, const char *node,
                             GError **error);

/* Opens a second searcher for a reloaded config. A source whose settings have not changed keeps its
 * sessions and result sets. The two searchers can be closed in either order. */
searcher *searcher_reopen(const searcher *before, const config *config, GError **error);

/* Call this when the process is about to end: see session_quota_release_name(). */
void searcher_release_node_name(const searcher *searcher);

/* Call this after writing to a store, so that no new search reuses an earlier result set. */
void searcher_outdate_sets(const searcher *searcher);

/* None of its searches or scans may be pending. */
void searcher_close(searcher *searcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(searcher, searcher_close)

/* Calls `done` later with the page, unless the search is cancelled. Returns NULL and a diagnostic
 * if the request is so wrong that no source need be asked. */
pending_search *searcher_search(searcher *searcher, const search_request *request, page_fn *done,
                                void *context, diag **problem);

/* Like searcher_search(), but the page has the terms of an index. */
pending_search *searcher_scan(searcher *searcher, const search_request *request, page_fn *done,
                              void *context, diag **problem);

/* Whether any source of the database can translate the query. No source is contacted. */
bool searcher_can_take(searcher *searcher, const database_settings *database,
                       const source_query *asked);

/* The whole config, with every source. A request must be answered from its caller's view of it,
 * which may have fewer. */
const config *searcher_config(const searcher *searcher);

/* `settings` must be those of a source in the config. */
breaker *searcher_breaker(const searcher *searcher, const source_settings *settings);
source *searcher_source(const searcher *searcher, const source_settings *settings);

loop *searcher_loop(const searcher *searcher);
struct set_cache *searcher_sets(const searcher *searcher);
incoming_replies *searcher_incoming(const searcher *searcher);

/* What this node remembers of its callers' corrections. */
correction_notes *searcher_notes(const searcher *searcher);

/* NULL unless there are other nodes. */
redis *searcher_redis(const searcher *searcher);

/* For computing that is done in a caller's turn. */
tasks *searcher_tasks(const searcher *searcher);

/* For work that blocks. */
workers *searcher_workers(const searcher *searcher);

/* The bytes that result sets take. */
size_t searcher_memory(const searcher *searcher);
