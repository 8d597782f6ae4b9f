/* Searches the sources for records of a cited item, and of the journal or book that holds it. All
 * of it is called on the loop. */
#pragma once

#include "gateway/resolver/record_choice.h"
#include "gateway/search/searcher.h"

typedef struct {
    GArray *records;           /* of matching_record, with the best match first */
    GPtrArray *failed_sources; /* the settings of those that did not answer */
} lookup_results;

typedef struct record_lookup record_lookup;

/* Starts the searches, and calls `done` later, from the loop. If there is nothing to search for,
 * `done` is never called, and record_lookup_is_busy() is false at once. `config` has only the
 * sources that the caller may use. The config and the citation's texts must outlive the result. */
record_lookup *record_lookup_start(searcher *searcher, const config *config, const citation *wanted,
                                   const char *caller, loop_fn *done, void *context);
bool record_lookup_is_busy(const record_lookup *lookup);

/* Cancels any search that is still running, and `done` is then not called. */
void record_lookup_free(record_lookup *lookup);

/* The results last until record_lookup_free(). */
const lookup_results *record_lookup_results(const record_lookup *lookup);

/* Gives CQL for an OCLC number, or NULL for NULL. A catalogue may have the number with OCLC's
 * prefix, and a short one padded to eight digits. */
const char *record_lookup_oclc_clause(arena *arena, const char *number);
