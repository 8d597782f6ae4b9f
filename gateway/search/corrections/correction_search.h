/* The two ways to find the correction of a query that has no hits: among the words of stores, and
 * by asking catalogues. A correction is given only if the query has been seen to have hits with it.
 * See cql/correction.h for its form. */
#pragma once

#include "cql/correction.h"
#include "gateway/search/searcher.h"

/* It must last until the search has ended or been cancelled. */
typedef struct {
    searcher *searcher;
    database_settings database; /* It has only the sources that have answered the query. */
    const cql_query *query;
    const char *caller;
    GPtrArray *sources;    /* The same sources, as `source`. */
    milliseconds deadline; /* The search ends by then. */
    /* The stores add the suspects that they have, which catalogues are then not asked about. */
    GHashTable *known;
    /* A copy of each search's page is added, if a source is missing from it. */
    GPtrArray *incomplete_pages;
    /* It is called later, from the loop, with NULL if there is no correction. */
    void (*done)(void *context, const char *correction);
    void *context;
} correction_spec;

/* Each of these returns NULL if there is no source of its kind. The result has no `progress`. */
pending_search *correction_from_stores(const correction_spec *spec);
pending_search *correction_from_catalogues(const correction_spec *spec);

/* Whether the change can be believed when no other word of the query bears it out. "DNS" is not
 * taken for "DNA", nor "Novaks" for "Novels". */
static inline bool word_change_is_slight(const word_change *change)
{
    enum { LETTERS_FOR_A_TYPO = 4 };
    return (glong)change->typos * LETTERS_FOR_A_TYPO <= g_utf8_strlen(change->typed, -1);
}
