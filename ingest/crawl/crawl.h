/* Crawls a web site into a store. It blocks, and may run on any thread.
 *
 * It takes a batch of addresses from the queue in the store, visits them, and then saves their
 * records and their links in one transaction. So a crawl that is killed goes on from there. */
#pragma once

#include "backends/harvest_settings.h"
#include "base/io/progress.h"
#include "store/harvesting.h"

typedef struct crawler crawler;

typedef struct {
    const harvest_settings *settings;
    const char *admin_email; /* It may be NULL. */
    store *store;            /* It is open for writing, between two transactions. */
    harvest_state *state;    /* It has been saved. */
    bool is_full;            /* Fetch every document, even if it has not changed. */
    progress *bar;
    bool shows_bar;
    const atomic_bool *cancelled;
} crawl_options;

crawler *crawler_new(const crawl_options *options);
void crawler_free(crawler *crawler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(crawler, crawler_free)

/* Begins a run or resumes one, and goes on until the queue is empty or a limit is reached. The
 * addresses that should lose their records are only noted: see store_count_lost_addresses(). */
bool crawler_fetch_all(crawler *crawler, GError **error);

/* Ends the run, in the caller's transaction. With `applies_losses`, the records of those addresses
 * are marked as gone or moved, or are withdrawn. */
bool crawler_end_run(crawler *crawler, bool applies_losses, GError **error);

/* Says why the run has found no page at all; or gives NULL if it has found one. */
const char *crawler_failure(const crawler *crawler);

/* The caller frees it. */
char *crawler_summary(const crawler *crawler);

/* Whether the site's latest crawl had an archive, which must then exist. */
bool crawl_had_archive(const harvest_state *state);
