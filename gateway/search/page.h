/* What the gateway answers a request with. */
#pragma once

#include "base/secret.h"
#include "gateway/search/hit.h"
#include "gateway/search/request.h"

typedef enum {
    SOURCE_OK,
    SOURCE_UNSUPPORTED,
    SOURCE_TIMEOUT,
    SOURCE_ERROR,
    SOURCE_SKIPPED, /* by its breaker */
} source_state;

/* How one source has fared in a search. */
typedef struct {
    const source_settings *source;
    const char *native; /* the query that it was sent, or NULL */
    source_state state;
    diag *problem; /* unless it is SOURCE_OK */
    bool counted;  /* it has told its hits */
    size_t hits;
    size_t reachable; /* less than `hits` if the source goes no further */
    bool partial;     /* it cut its own search short */
    bool changed;     /* it had to search again, and found other records */
    size_t fetched;
    size_t merged;  /* records that joined another source's */
    size_t skipped; /* records that could not be read */
    char *first_fault;
    size_t repairs;
    size_t doubted; /* records that were served, and may be in another charset */
    size_t first_doubted;
    milliseconds spent;
} source_report;

/* Which result set a page is from. */
typedef struct {
    char id[SECRET_SIZE]; /* "" if it is not to be kept */
    milliseconds lifetime;
    const char *query; /* without sorting, and with no result set in it */
    bool rerun;        /* earlier pages may have come from another list */
} set_label;

/* It lasts only as long as the call that hands it over. */
typedef struct {
    GPtrArray *reports;  /* of source_report */
    GPtrArray *problems; /* of diag: why there is no list; empty if there is one */

    size_t total;  /* never too low */
    bool is_exact; /* no duplicate is left to be found */
    size_t start;
    GPtrArray *hits;   /* NULL stands for a record that can no longer be had */
    GPtrArray *sample; /* the same from position 1, if that was asked for */
    set_label set;

    GPtrArray *terms; /* of scan_term, for a scan */
    bool has_first_term;
    bool has_last_term;
    arena *arena; /* only a copy has one */
} result_page;

typedef void page_fn(void *context, const result_page *page);

/* A search that is still under way. It has no reports if there is nothing to tell just now. It
 * lasts until control goes back to the loop. */
typedef struct search_progress {
    GPtrArray *reports;
    GPtrArray *awaited; /* those of the reports whose sources are being waited for */
    GPtrArray *records; /* some that have come, in no order that will last */
} search_progress;

search_progress search_progress_new(void);
void search_progress_clear(search_progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(search_progress, search_progress_clear)

result_page page_new(size_t start);
void page_clear(result_page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(result_page, page_clear)

/* A copy of a search's page that any thread may read, for as long as the searcher is open. */
result_page *page_copy(const result_page *original);
void page_free(result_page *copy);

/* About how many bytes a copy keeps in memory. */
size_t page_memory(const result_page *page);

/* Makes the problems of its sources the page's own. */
void page_blame_sources(result_page *page);

/* Whether every source gave all that it has. */
bool page_is_complete(const result_page *page);
bool report_is_complete(const source_report *report);

/* The message of its first problem, which the caller frees; or NULL. */
char *page_fault(const result_page *page);

/* A sentence for each source that is missing, in whole or part; or NULL. The caller frees it. */
char *page_shortfall(const result_page *page);

/* How `total` stands to all that the sources have, in SRU's word for it. */
const char *page_precision(const result_page *page);

/* "ok", "unsupported", "timeout", "error" or "skipped". */
const char *report_state_name(const source_report *report);

/* What is missing from that source and why, or NULL. The caller frees it. */
char *report_shortfall(const source_report *report);

/* What may be wrong with the records that it gave; and that after its shortfall. Each is NULL if
 * there is nothing to say. The caller frees them. */
char *report_doubt(const source_report *report);
char *report_message(const source_report *report);
