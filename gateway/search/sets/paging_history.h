/* Remembers which result set last gave a page to each caller's query.
 *
 * All the people behind a portal are one caller. Suppose that two of them send the same query a few
 * minutes apart, and get different lists. A request for page 2 could then be from either, so its
 * page must say that it may not continue page 1. This is kept apart from the result sets because it
 * has to outlast them. */
#pragma once

#include "base/io/loop.h"

typedef struct paging_history paging_history;

paging_history *paging_history_new(void);
void paging_history_free(paging_history *history);

typedef struct {
    const char *client_query; /* a digest of the caller and the query */
    guint64 set_number;       /* no other result set has had it */
    const char *fingerprint;  /* see hit_list_fingerprint() */
    bool has_other_pages;     /* the page is not the whole list */
    milliseconds now;
    milliseconds lifetime; /* how long a client may stay away and still go on paging */
} served_page;

/* Records the page. Returns whether that client's query has also been answered from a different
 * list, which somebody may still be reading. */
bool paging_history_note(paging_history *history, const served_page *served);
