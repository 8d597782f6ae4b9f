/* The merged list of one search. It only ever grows at its end, so no position moves.
 *
 * It grows in rounds, in each of which a source gives a number of records that is fixed in advance.
 * So the order depends on the sources' answers alone: not on who answered first, nor on the size of
 * the pages that are asked for. */
#pragma once

#include "gateway/search/journal.h"
#include "gateway/search/page.h"

typedef struct hit_list hit_list;

/* `changed` is called from the loop whenever a source has answered or failed. `journal` may be
 * NULL, and outlives it. */
hit_list *hit_list_new(loop *loop, const search_plan *plan, journal *journal, loop_fn *changed,
                       void *context);
void hit_list_free(hit_list *list);

/* Whether it is waiting for its journal. Until `changed` is called, it cannot be read or grown. */
bool hit_list_is_in_doubt(const hit_list *list);

/* Whether the positions are settled: each has its hit, or lies past the end. With `last` before
 * `first`, whether there is a count to give. */
bool hit_list_has(const hit_list *list, size_t first, size_t last);

/* Takes the next step towards having them, unless one is under way. */
void hit_list_grow(hit_list *list, size_t first, size_t last);

/* For a new request: see branches_renew(). It also catches up with other nodes. */
void hit_list_renew(hit_list *list, milliseconds shorter);

/* Gives up the fetches that are out. Growing takes up from there. */
void hit_list_pause(hit_list *list);

bool hit_list_has_hits(const hit_list *list);

/* Whether the last step brought nothing, because sources failed that the list cannot do without.
 * The next step asks them again. */
bool hit_list_is_stalled(const hit_list *list);

/* Whether a source has failed for a reason other than the query. */
bool hit_list_has_faults(const hit_list *list);

/* Whether more than one source has hits, so that a position needs every record before it. */
bool hit_list_is_merged(const hit_list *list);

/* The same, or the order is not one that a lone source can be read in at any depth. */
bool hit_list_must_hold_all(const hit_list *list);

/* An upper bound, which falls as the list grows; and the first that there was. */
size_t hit_list_total(const hit_list *list);
size_t hit_list_first_total(const hit_list *list);
bool hit_list_is_exact(const hit_list *list);

size_t hit_list_memory(const hit_list *list);

/* Adds each source's report to the page. */
void hit_list_report(const hit_list *list, page *page);

glimpse hit_list_glimpse(const hit_list *list, size_t most);

/* Adds the hits at settled positions. */
void hit_list_copy(const hit_list *list, size_t first, size_t last, GPtrArray *hits);

/* Lets go of what can be had again, after a page has been used. */
void hit_list_trim(hit_list *list);
