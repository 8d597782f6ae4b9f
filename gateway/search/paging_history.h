/* Which list each reader was last given a page of.
 *
 * A reader here is a caller with a query, so all the people behind a portal who send one query are
 * one reader. If they have been given different lists, a later page cannot be sure to continue the
 * right one, and must say so. This is kept apart from the result sets, since it outlasts them. */

#pragma once

#include "base/io/loop.h"

typedef struct paging_history paging_history;

paging_history *paging_history_new(void);
void paging_history_free(paging_history *history);

typedef struct {
    const char *reader;      /* a digest */
    guint64 list;            /* a number that no other list has */
    const char *fingerprint; /* see hit_list_fingerprint() */
    bool has_other_pages;
    milliseconds now;
    milliseconds lifetime; /* how long a reader may stay away and still go on */
} served_page;

/* Returns whether the reader has also been given another list, which somebody may still be reading.
 */
bool paging_history_note(paging_history *history, const served_page *served);
