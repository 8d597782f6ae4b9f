/* The merged list of one search. It only ever grows at its end, so no position moves.
 *
 * It grows in rounds. In each round, a source gives a number of records that is fixed in advance.
 * So the order depends on the sources' answers alone: not on who answered first, nor on the size of
 * the pages that are asked for. Positions count from 1, and ranges include both ends. */
#pragma once

#include "gateway/cluster/journal.h"
#include "gateway/search/result_page.h"
#include "gateway/search/search_plan.h"

typedef struct hit_list hit_list;

/* `changed` is called later, from the loop, whenever the list has done some work. `journal` is NULL
 * unless other nodes share the list. The journal, the limits and the plan's array of breakers must
 * outlive the list. */
hit_list *hit_list_new(loop *loop, const config_limits *limits, const search_plan *plan,
                       journal *journal, loop_fn *changed, void *context);
void hit_list_free(hit_list *list);

/* ---- These may be called at any time ---- */

/* Whether the list is waiting for one of its tasks or for its journal. Waiting for sources does not
 * count as working. */
bool hit_list_is_working(const hit_list *list);

/* Tells the list of a new request. As soon as it can, the list restarts its sources' clocks (see
 * source_searches_renew()) and catches up with other nodes. */
void hit_list_renew(hit_list *list, const char *caller, milliseconds shorter_timeout);

/* Whose share the list uses: the last caller who made it grow, or before that the first of all. */
const char *hit_list_caller(const hit_list *list);

size_t hit_list_memory(const hit_list *list);

/* Whether a source has failed for a reason other than the query. */
bool hit_list_has_faults(const hit_list *list);

/* What there is to show so far, with up to `most` records. It is empty while a task is running. */
search_progress hit_list_progress(const hit_list *list, size_t most);

/* ---- These may be called only while the list is not working ---- */

/* Whether the positions are settled: each has its hit, or lies past the end. If `last` is less than
 * `first`, whether there is a count to give. */
bool hit_list_has(const hit_list *list, size_t first, size_t last);

/* Begins the next piece of work towards having those positions, unless the sources are fetching. */
void hit_list_grow(hit_list *list, const char *caller, size_t first, size_t last);

/* Cancels the pending fetches. The next hit_list_grow() repeats them. */
void hit_list_pause(hit_list *list);

/* Pauses the list, and frees everything that can be fetched again. */
void hit_list_shrink(hit_list *list);

/* Frees the hits of a large sparse tail, except for those at the given positions. */
void hit_list_trim(hit_list *list, size_t first, size_t last);

/* Whether the last round could not be used, because sources failed that the list cannot do without.
 * The next hit_list_grow() asks them again. */
bool hit_list_is_stalled(const hit_list *list);

bool hit_list_has_hits(const hit_list *list);

/* Whether more than one source has hits, so that a position needs every record before it. */
bool hit_list_is_merged(const hit_list *list);

/* Whether all hits are from one source, which can count every facet of them. */
bool hit_list_is_counted_by_source(const hit_list *list);

/* Whether the list is bound to exceed `result-memory` on its way to that position. */
bool hit_list_will_outgrow(const hit_list *list, size_t last);

/* An upper bound on the number of hits, which falls as duplicates are found. */
size_t hit_list_total(const hit_list *list);

/* The total as it was after the first round. */
size_t hit_list_first_total(const hit_list *list);

/* Whether the total can no longer fall. */
bool hit_list_is_exact(const hit_list *list);

/* A digest of each source's count, first records and failure. Two lists for one query that have the
 * same fingerprint are taken to have the same hits. The caller frees it. */
char *hit_list_fingerprint(const hit_list *list);

/* Adds each source's report to the page. */
void hit_list_report(const hit_list *list, result_page *page);

/* Adds the hits at those positions, which must be settled, to an array that does not own them. */
void hit_list_get(const hit_list *list, size_t first, size_t last, GPtrArray *hits);
