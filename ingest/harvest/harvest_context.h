/* What the steps of one running harvest share. */
#pragma once

#include "base/io/progress.h"
#include "ingest/harvest/origin.h"
#include "ingest/harvest/request.h"
#include "store/harvesting.h"

typedef struct {
    size_t stored[STORE_OUTCOMES];
    size_t deleted;
    size_t own;    /* These records have come back to the store that they were harvested from. */
    size_t copies; /* The store has these from another origin. */
    size_t skipped;
    size_t repairs;
} harvest_counts;

typedef struct {
    const harvest_request *request;
    const origin *origin;
    store *store;
    gint64 identity; /* That of the store. */
    harvest_state *state;
    GArray *others; /* The harvest_state of each of the store's other harvests. */
    harvest_counts *counts;
    progress *bar;
} harvest_context;
