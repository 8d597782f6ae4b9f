/* A run of hits of any length, such as an export, as one page after another from the same list.
 * Where duplicates may yet be found, it is first read through unseen, so each hit has its holders.
 */

#pragma once

#include "gateway/search/searcher.h"

typedef struct page_series page_series;

/* The request's count has no limit. Calls `done` later with the first page. A page that has
 * problems is the last, and means that the run is incomplete. NULL, and a diagnostic, as for a
 * search. */
page_series *page_series_begin(searcher *searcher, const search_request *request, page_fn *done,
                               void *context, diag **problem);

/* Whether another page follows the one that `done` was last given. */
bool page_series_has_more(const page_series *series);

/* Calls `done` with it, later. */
void page_series_continue(page_series *series);

/* It gives up any page that is out. `done` must not call it. */
void page_series_free(page_series *series);
