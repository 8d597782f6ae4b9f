/* The open sources of a config, and the way to search them. */
#pragma once

#include "gateway/search/result_set.h"

typedef struct searcher searcher;

/* Connects to nothing. Every source's address must be one that a back end claims. */
searcher *searcher_open(const config *config, loop *loop, GError **error);

/* No reading may be out. */
void searcher_close(searcher *searcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(searcher, searcher_close)

const config *searcher_config(const searcher *searcher);

/* Calls `done` later, unless the reading is cancelled. Returns NULL, and a diagnostic, for a
 * request that is not worth asking any source. */
reading *searcher_search(searcher *searcher, const request *request, page_fn *done, void *context,
                         diag **problem);

/* Whether any source of the database can take the query, as far as that is known without asking. */
bool searcher_can_take(searcher *searcher, const database_settings *database,
                       const cql_query *query);
