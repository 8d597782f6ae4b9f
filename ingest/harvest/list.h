/* Runs the harvest of an origin that lists its records: a repository, a feed or a table. */
#pragma once

#include "base/io/progress.h"
#include "ingest/harvest/request.h"
#include "store/harvesting.h"

/* The store is open for writing, between two transactions, and has the state. It returns what
 * harvest_run() does, and has then finished the store. */
char *list_harvest(const harvest_request *request, store *store, harvest_state *state,
                   progress *bar, GError **error);
