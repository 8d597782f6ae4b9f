/* The answer to a search or a scan: a page of hits or terms, a report on each source, and the words
 * in which every front end says what is missing. */
#pragma once

#include "base/secret.h"
#include "gateway/search/hit.h"
#include "gateway/search/search_request.h"

typedef enum {
    SOURCE_OK,
    SOURCE_UNSUPPORTED,
    SOURCE_TIMEOUT,
    SOURCE_ERROR,
    SOURCE_SKIPPED, /* its breaker has switched it off */
} source_state;

/* How one source has fared in a search. */
typedef struct source_report {
    const source_settings *source;
    const cursor *cursor; /* NULL in a copy, or if it cannot take the query */
    const char *native;   /* the query that it was sent, or NULL */
    source_state state;
    diag *problem; /* NULL if the state is SOURCE_OK */
    bool counted;  /* it has given its count, which is `hits` */
    size_t hits;
    size_t reachable;      /* less than `hits` if the source goes no further */
    bool is_cut_by_filter; /* it is the gateway that tests no more of its records */
    size_t omitted;        /* records that were no hits after all, or had come before */
    bool may_omit;         /* more of its hits may turn out to be none */
    bool partial;          /* it cut its own search short */
    bool changed;          /* its results changed while they were being read */
    size_t fetched;
    size_t merged;        /* records that were merged into another source's hit */
    size_t skipped;       /* records that could not be read */
    char *first_fault;    /* why the first of those could not; or NULL */
    size_t repairs;       /* faults in its records that were mended */
    size_t doubted;       /* records that were served, and may be in another charset */
    size_t first_doubted; /* the position of the first of those */
    facet_set own_facets; /* those whose values its records must not supply */
    milliseconds spent;
    /* The report on its narrower search. It is NULL in a copy, or if there was none. */
    const struct source_report *narrower;
} source_report;

/* Which result set a page is from. */
typedef struct {
    char id[SECRET_SIZE]; /* "" if the client has asked for a lifetime of 0 */
    milliseconds lifetime;
    const char *query;  /* without sorting, and with no result set in it */
    bool rerun;         /* earlier pages may have come from another list */
    bool is_new_search; /* the request continues no earlier one, not even one for the count */
} set_label;

/* The correction of a query that has found nothing. Its texts are NULL if there is none. */
typedef struct {
    const char *changes; /* see cql/correction.h */
    const char *query;   /* the corrected query, in CQL */
    bool is_applied;     /* the page is of the corrected query; otherwise that is only suggested */
} page_correction;

/* One row of a list of works. */
typedef struct {
    work_id id;           /* 0 for a hit that cannot have other editions in its row */
    size_t edition_count; /* among the hits that have been grouped */
    bool may_grow;        /* more hits are still to be grouped */
    GPtrArray *editions;  /* of hit, if the request asked for them; or NULL */
} page_work;

/* A page is valid only during the call that is given it. Use result_page_copy() to keep it. */
typedef struct {
    GPtrArray *reports;  /* of source_report */
    GPtrArray *problems; /* of diag: why there is no list; empty if there is one */

    size_t total;         /* never too low */
    bool is_exact;        /* no duplicate or edition is left to be found */
    size_t hit_total;     /* like `total`, but of all the query's hits, however they are grouped */
    bool has_all_holders; /* no duplicate is left to be found */
    bool is_of_one_work;  /* the list is of the editions of a work */
    size_t grouped;       /* how many hits have been grouped into works */
    size_t start;
    GPtrArray *hits;   /* NULL stands for a record that can no longer be had */
    GArray *works;     /* of page_work, one for each hit in a list of works; otherwise empty */
    GPtrArray *sample; /* the hits from position 1 on, if the request asked for a sample */
    facet_counts *store_facets; /* see facets.h; only a copy can have them */
    size_t store_hits;          /* how many hits, at least, those count */
    set_label set;
    page_correction correction;

    GPtrArray *terms;     /* of scan_term, for a scan */
    size_t term_position; /* where on the page the query's term is, or would be; from 1 */
    bool has_first_term;  /* the page begins with the index's first term */
    bool has_last_term;   /* the page ends with the index's last term */
    arena *arena;         /* only a copy has one */
} result_page;

typedef void page_fn(void *context, const result_page *page);

/* How a pending search stands. It has no reports if there is nothing to tell just now. It is valid
 * until control returns to the loop. */
typedef struct search_progress {
    GPtrArray *reports;
    GPtrArray *awaited; /* those of the reports whose sources are being waited for */
    GPtrArray *records; /* some that have come; their order may still change */
} search_progress;

search_progress search_progress_new(void);
void search_progress_clear(search_progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(search_progress, search_progress_clear)

result_page result_page_new(size_t start);
void result_page_clear(result_page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(result_page, result_page_clear)

/* Copies a search's page. Any thread may read the copy, for as long as the searcher is open. */
result_page *result_page_copy(const result_page *original);
void result_page_free(result_page *copy);

/* The row that the page's hit of that index leads, or NULL if this is no list of works. */
const page_work *result_page_work(const result_page *page, size_t index);

/* Whether all the query's hits have been grouped, so that each row has all its editions. */
bool result_page_is_all_grouped(const result_page *page);

/* About how many bytes a copy keeps in memory. */
size_t result_page_memory(const result_page *page);

/* Adds the sources' problems to the page's own, which makes the page a failure. */
void result_page_blame_sources(result_page *page);

/* Does that for a page on which nothing was found, unless source_reports_allow_empty(). */
void result_page_check_empty(result_page *page);

/* Whether "nothing found" is an answer: some source has answered, and the rest are optional. */
bool source_reports_allow_empty(const GPtrArray *reports);

/* Whether some source has answered, and none has a hit. */
bool result_page_has_found_nothing(const result_page *page);

/* Whether every source gave all that it has. */
bool result_page_is_complete(const result_page *page);

/* Whether the source answered, and none of its records is missing. */
bool source_report_is_complete(const source_report *report);

/* The message of its first problem, which the caller frees; or NULL. */
char *result_page_fault(const result_page *page);

/* A sentence for each source that is missing, in whole or part; or NULL. The caller frees it. */
char *result_page_shortfall(const result_page *page);

/* Says in SRU's words how `total` relates to the true number: "exact", "maximum", "minimum" or
 * "estimate". */
const char *result_page_precision(const result_page *page);

/* Its count, less the records that have turned out to be no hits. */
static inline size_t source_report_hits(const source_report *report)
{
    return report->hits - MIN(report->omitted, report->hits);
}

/* "ok", "unsupported", "timeout", "error" or "skipped". */
const char *source_report_state_name(const source_report *report);

/* What is missing from that source and why, or NULL. The caller frees it. */
char *source_report_shortfall(const source_report *report);

/* Says that its records may be in the wrong charset, or returns NULL. The caller frees it. */
char *source_report_warning(const source_report *report);

/* Joins those two texts, or returns NULL. The caller frees it. */
char *source_report_message(const source_report *report);
