/* How many searches each database and source has had since the gateway started, by protocol, and
 * what they have found. Its functions must be called on the loop. */
#pragma once

#include "gateway/access/access_log.h"
#include "gateway/search/result_page.h"

typedef struct usage_counts usage_counts;

usage_counts *usage_counts_new(void);
void usage_counts_free(usage_counts *counts);

typedef enum {
    PROTOCOL_SRU,
    PROTOCOL_Z3950,
    PROTOCOL_API,
    PROTOCOL_PAGE,
    PROTOCOL_EXPORT,
    PROTOCOL_FEED,
    PROTOCOL_COUNT,
} search_protocol;

const char *search_protocol_name(search_protocol protocol);

typedef struct {
    search_protocol protocol;
    const database_settings *database; /* One of the config's, so that the table stays small. */
    const char *query;                 /* For the log: what the reader has typed, or else CQL. */
    bool names_correction; /* The request has asked for the correction that its page is of. */
} counted_search;

/* Counts a search, given its first page. It must not be called for later pages. It returns the
 * outcome for the access log, whose texts are those of `search`. */
logged_search usage_counts_add(usage_counts *counts, const counted_search *search,
                               const result_page *page);

typedef enum { USAGE_SEARCHES, USAGE_EMPTY, USAGE_FAILED, USAGE_HITS, USAGE_COUNT } usage_measure;

/* What one database or source has had by one protocol. */
typedef struct {
    const char *name; /* It is "*" for the database of all sources. */
    search_protocol protocol;
    size_t values[USAGE_COUNT];
} usage_row;

/* These give an array of usage_row, which the caller frees, for the databases or the sources of a
 * caller's config. A database's row leaves out the searches that took in a source which that caller
 * may not use. */
GArray *usage_counts_of_databases(const usage_counts *counts, const config *view);
GArray *usage_counts_of_sources(const usage_counts *counts, const config *view);
