/* The open sources of a config, and the way to search them. */
#pragma once

#include "base/workers.h"
#include "gateway/search/page.h"

typedef struct searcher searcher;

/* Only SQL databases are connected to. Every source's address must be one that a back end claims.
 */
searcher *searcher_open(const config *config, loop *loop, GError **error);

/* No errand may be out. */
void searcher_close(searcher *searcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(searcher, searcher_close)

const config *searcher_config(const searcher *searcher);

source *searcher_source(const searcher *searcher, const source_settings *settings);

/* For heavy work on what has been found. */
workers *searcher_workers(const searcher *searcher);

/* Each calls `done` later, unless the errand is cancelled. Each returns NULL, and a diagnostic, for
 * a request that is not worth asking any source. */
errand *searcher_search(searcher *searcher, const request *request, page_fn *done, void *context,
                        diag **problem);
errand *searcher_scan(searcher *searcher, const request *request, page_fn *done, void *context,
                      diag **problem);

/* Whether any source of the database can take the question, as far as is known without asking. */
bool searcher_can_take(searcher *searcher, const database_settings *database,
                       const question *question);
