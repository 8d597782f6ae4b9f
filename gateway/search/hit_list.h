/* The merged list of one search. It only ever grows at its end, so no position moves.
 *
 * It grows in rounds, in each of which every source gives a number of records that is fixed in
 * advance. So the order depends on the sources' answers alone: not on who answered first, nor on
 * the size of the pages that are asked for. */
#pragma once

#include "gateway/search/page.h"

typedef struct hit_list hit_list;

/* `changed` is called from the loop whenever a source has answered or failed. */
hit_list *hit_list_new(loop *loop, GPtrArray *sources, const cql_query *query, loop_fn *changed,
                       void *context);
void hit_list_free(hit_list *list);

/* Whether the positions are settled: each has its hit, or lies past the end. */
bool hit_list_has(const hit_list *list, size_t first, size_t last);

/* Takes the next step towards having them, unless one is under way. */
void hit_list_grow(hit_list *list, size_t first, size_t last);

/* Gives each source its full time again, for a new request. */
void hit_list_renew(hit_list *list);

/* Gives up the fetches that are out. Growing takes up from there. */
void hit_list_pause(hit_list *list);

/* Whether the last step brought nothing, because no source that has hits could answer. The next
 * step asks those sources again. */
bool hit_list_is_stalled(const hit_list *list);

/* Whether a source has failed for a reason other than the query. */
bool hit_list_has_faults(const hit_list *list);

/* Whether getting to a position means getting every record before it. */
bool hit_list_is_merged(const hit_list *list);

/* An upper bound, which falls as the list grows; and the first that there was. */
size_t hit_list_total(const hit_list *list);
size_t hit_list_first_total(const hit_list *list);

size_t hit_list_memory(const hit_list *list);

/* Adds to the page each source's report; and the hits from the page's start to `last`. */
void hit_list_report(const hit_list *list, page *page);
void hit_list_fill(const hit_list *list, page *page, size_t last);

/* Lets go of what can be had again, after a page has been used. */
void hit_list_trim(hit_list *list);
