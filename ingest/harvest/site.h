/* Runs the harvest of a web site, and decides whether what the crawl has missed is really lost. */
#pragma once

#include "base/io/progress.h"
#include "ingest/harvest/request.h"
#include "store/harvesting.h"

/* The store is open for writing, between two transactions, and has the state. It returns what
 * harvest_run() does, and has then finished the store. */
char *site_harvest(const harvest_request *request, store *store, harvest_state *state,
                   progress *bar, GError **error);
