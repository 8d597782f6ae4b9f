/* The open sources of a config, and the way to search them. */
#pragma once

#include "base/io/redis.h"
#include "base/io/workers.h"
#include "gateway/search/breaker.h"
#include "gateway/search/incoming.h"
#include "gateway/search/page.h"

typedef struct searcher searcher;

/* Only SQL databases are connected to. Every source's address must be one that a back end claims.
 */
searcher *searcher_open(const config *config, loop *loop, GError **error);

/* The same for one of several nodes: see session_quota.h. `redis` may be NULL, and outlives it. */
searcher *searcher_open_node(const config *config, loop *loop, redis *redis, const char *node,
                             GError **error);

/* The same for a reload. A source that has not changed keeps its sessions and result sets. */
searcher *searcher_reopen(const searcher *before, const config *config, GError **error);

/* The process is about to end: see session_quota_make_way(). */
void searcher_make_way(const searcher *searcher);

/* No errand of its own may be out. */
void searcher_close(searcher *searcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(searcher, searcher_close)

/* With every source. A request is to be answered from its caller's view of it: see rights.h. */
const config *searcher_config(const searcher *searcher);

breaker *searcher_breaker(const searcher *searcher, const source_settings *settings);
source *searcher_source(const searcher *searcher, const source_settings *settings);
struct set_cache *searcher_sets(const searcher *searcher);
redis *searcher_redis(const searcher *searcher);
incoming_replies *searcher_incoming(const searcher *searcher);

/* For computing, and for work that blocks. */
tasks *searcher_tasks(const searcher *searcher);
workers *searcher_workers(const searcher *searcher);

/* The bytes that result sets take. */
size_t searcher_memory(const searcher *searcher);

/* Each calls `done` later, unless the errand is cancelled. Each returns NULL, and a diagnostic, for
 * a request that is not worth asking any source. */
pending_search *searcher_search(searcher *searcher, const search_request *request, page_fn *done,
                                void *context, diag **problem);
pending_search *searcher_scan(searcher *searcher, const search_request *request, page_fn *done,
                              void *context, diag **problem);

/* Whether any source of the database can take the question, as far as is known without asking. */
bool searcher_can_take(searcher *searcher, const database_settings *database,
                       const source_query *asked);
