/* A search as the rest of the gateway sees it: a request goes in, and a page comes out. */
#pragma once

#include "gateway/config/config.h"
#include "gateway/search/hit.h"

/* GET, POST, SOAP and the command line all make one. It is read only during the call that takes it.
 */
typedef struct {
    const database_settings *database;
    const cql_query *query;
    size_t start; /* from 1 */
    size_t count;
    const char *caller; /* whose earlier pages this one must agree with */
} request;

typedef enum { SOURCE_OK, SOURCE_TIMEOUT, SOURCE_ERROR, SOURCE_UNSUPPORTED } source_state;

/* How one source has fared in a search. */
typedef struct {
    const source_settings *source;
    source_state state;
    diag *problem; /* unless it is SOURCE_OK */
    bool counted;  /* it has told its hits */
    size_t hits;
    size_t reachable; /* less than `hits` if the source goes no further */
    bool partial;     /* it cut its own search short */
    size_t skipped;   /* records that could not be read */
    char *first_fault;
    size_t repairs;
    milliseconds spent;
} source_report;

/* It lasts only as long as the call that hands it over. */
typedef struct {
    size_t total; /* never too low */
    size_t start;
    GPtrArray *hits;     /* NULL stands for a record that can no longer be had */
    GPtrArray *reports;  /* of source_report */
    GPtrArray *problems; /* of diag: why there is no list; empty if there is one */
    bool rerun;          /* the set that earlier pages came from is gone */
} page;

typedef void page_fn(void *context, const page *page);

page page_new(size_t start);
void page_clear(page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(page, page_clear)

/* Whether every source gave all that it has. */
bool page_is_complete(const page *page);
bool report_is_complete(const source_report *report);

/* "ok", "timeout", "error" or "unsupported". */
const char *report_state_name(const source_report *report);

/* What is missing from that source and why, or NULL. The caller frees it. */
char *report_shortfall(const source_report *report);
