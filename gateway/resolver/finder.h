/* Looks for a cited item, and for what holds it, in the sources. */
#pragma once

#include "gateway/resolver/citation_match.h"
#include "gateway/search/searcher.h"

/* One source's record of it. */
typedef struct {
    likeness likeness;
    int details;
    const source_settings *source;
    const char *id;    /* or NULL */
    const char *query; /* that found it, and where */
    size_t position;
    GArray *holdings;   /* or NULL */
    const char **links; /* to its text; then NULL */
    citation cited;
} found_copy;

typedef struct {
    GArray *copies;    /* the likest first */
    GPtrArray *silent; /* the sources that did not answer */
} findings;

typedef struct finder finder;

/* Calls `done` later, unless it has nothing to ask: then it is not busy. `config` is the caller's
 * view. That and the citation outlive it. */
finder *finder_start(searcher *searcher, const config *config, const citation *wanted,
                     const char *caller, loop_fn *done, void *context);
bool finder_is_busy(const finder *finder);

/* Cancels what is out. */
void finder_free(finder *finder);

/* They belong to the finder. */
const findings *finder_findings(finder *finder);
