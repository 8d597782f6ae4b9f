/* A page's entries into a store. */
#pragma once

#include "ingest/harvest/harvest.h"
#include "ingest/harvest/reader.h"
#include "ingest/progress.h"
#include "store/harvests.h"
#include "store/items.h"

typedef struct {
    size_t stored[STORED_KINDS];
    size_t deleted;
    size_t own;    /* they have come back to the store that they were harvested from */
    size_t copies; /* the store has them from another place */
    size_t skipped;
    size_t repairs;
} intake_tally;

/* What one run needs to store its pages. */
typedef struct {
    const harvest_order *order;
    const origin *origin;
    store_writer *writer;
    gint64 identity; /* of the store */
    harvest_state *state;
    GArray *others; /* the harvest_state of each of the store's other harvests */
    intake_tally *tally;
    progress *bar;
} intake;

/* Whether the config still has the place with that key for the order's store. */
bool intake_is_configured(const harvest_order *order, const char *key);

/* Reads `identity` and `others`, once the rest is set. The caller frees `others`. */
bool intake_start(intake *intake, arena *arena, GError **error);

bool intake_page(const intake *intake, const harvest_page *page, GError **error);

/* Such as "3 new, 1 changed, 0 unchanged, 2 deleted". The caller frees it. */
char *intake_describe(const intake_tally *tally);
