/* A page's entries into a store. */
#pragma once

#include "backends/sql/store/harvests.h"
#include "backends/sql/store/items.h"
#include "gateway/ingest/harvest/reader.h"
#include "gateway/ingest/progress.h"

typedef struct {
    size_t stored[STORED_KINDS];
    size_t deleted;
    size_t skipped;
    size_t repairs;
} intake_tally;

typedef struct {
    store_writer *writer;
    harvest_state *state;
    const char *label;
    intake_tally *tally;
    progress *bar;
} intake;

bool intake_page(const intake *intake, const harvest_page *page, GError **error);

/* Such as "3 new, 1 changed, 0 unchanged, 2 deleted". The caller frees it. */
char *intake_describe(const intake_tally *tally);
