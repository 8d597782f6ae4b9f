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
    milliseconds spent;
} source_report;

/* Which result set a page is from. */
typedef struct {
    char id[SECRET_SIZE]; /* "" if it is not to be kept */
    milliseconds lifetime;
    const char *query; /* without sorting, and with no result set in it */
    bool rerun;        /* the set that earlier pages came from is gone */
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
} page;

typedef void page_fn(void *context, const page *page);

/* A search that is still under way. It lasts until control goes back to the loop. */
typedef struct glimpse {
    GPtrArray *reports;
    GPtrArray *awaited; /* those of the reports whose sources are being waited for */
    GPtrArray *hits;    /* some that have come, in no order that will last */
} glimpse;

void glimpse_clear(glimpse *glimpse);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glimpse, glimpse_clear)

page page_new(size_t start);
void page_clear(page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(page, page_clear)

/* Makes the problems of its sources the page's own. */
void page_blame_sources(page *page);

/* Whether every source gave all that it has. */
bool page_is_complete(const page *page);
bool report_is_complete(const source_report *report);

/* The message of its first problem, which the caller frees; or NULL. */
char *page_fault(const page *page);

/* How `total` stands to all that the sources have, in SRU's word for it. */
const char *page_precision(const page *page);

/* "ok", "unsupported", "timeout", "error" or "skipped". */
const char *report_state_name(const source_report *report);

/* What is missing from that source and why, or NULL. The caller frees it. */
char *report_shortfall(const source_report *report);
