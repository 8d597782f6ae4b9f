/* Looks for hits' items at the sources that are not yet among their holders. A list knows only the
 * holders whose records its query has found, and which it has fetched so far.
 *
 * `done` is called later, unless the search is cancelled. It gets a copy of the page in which each
 * hit has the holders that were found, and its `possible_holders`. What the spec points to must
 * outlive the search. */
#pragma once

#include "gateway/search/searcher.h"

typedef struct {
    searcher *searcher;
    const config *config;              /* the caller's view */
    const database_settings *database; /* whose sources are asked */
    const char *caller;
    milliseconds timeout; /* if above 0, the whole search takes no longer than this */
} holder_search_spec;

/* Asks every source, for the full view of a hit. The page has the reports of its list, and a source
 * that was too slow for that list is not waited for again. */
pending_search *holder_search_begin(const holder_search_spec *spec, const result_page *page,
                                    page_fn *done, void *context);

/* Completes the holders on a page of the database's list. A source that has failed
 * in the list is not asked again, and becomes a possible holder of each hit. It takes no longer
 * than the config's `timeout`, and sends each source only a few queries at a time. */
pending_search *holder_search_complete(const holder_search_spec *spec, const result_page *page,
                                       page_fn *done, void *context);
