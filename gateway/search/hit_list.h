/* The merged list of one search. It only ever grows at its end, so no position moves.
 *
 * It grows in rounds, in each of which a source gives a number of records that is fixed in advance.
 * So the order depends on the sources' answers alone: not on who answered first, nor on the size of
 * the pages that are asked for. */
#pragma once

#include "gateway/cluster/journal.h"
#include "gateway/search/page.h"

typedef struct hit_list hit_list;

/* `changed` is called from the loop whenever it has done some work. `journal` may be NULL. It, the
 * limits and the plan's breakers outlive the list. */
hit_list *hit_list_new(loop *loop, const config_limits *limits, const search_plan *plan,
                       journal *journal, loop_fn *changed, void *context);
void hit_list_free(hit_list *list);

/* Whether it is waiting for a task or for its journal. Until `changed` is called, it cannot be
 * read or grown. It can still be renewed, and asked for its caller, memory, faults or a glimpse. */
bool hit_list_is_working(const hit_list *list);

/* Whom it works for: the first caller to renew it, and then the last to make it grow. */
const char *hit_list_caller(const hit_list *list);

/* Whether the positions are settled: each has its hit, or lies past the end. With `last` before
 * `first`, whether there is a count to give. */
bool hit_list_has(const hit_list *list, size_t first, size_t last);

/* Takes the next step towards having them, unless one is under way. */
void hit_list_grow(hit_list *list, const char *caller, size_t first, size_t last);

/* For a new request: see source_searches_renew(). It also catches up with other nodes. */
void hit_list_renew(hit_list *list, const char *caller, milliseconds shorter);

/* Gives up the fetches that are out. Growing takes up from there. */
void hit_list_pause(hit_list *list);

/* The same, and lets go of all that can be fetched again. */
void hit_list_shrink(hit_list *list);

bool hit_list_has_hits(const hit_list *list);

/* Whether the last step brought nothing, because sources failed that the list cannot do without.
 * The next step asks them again. */
bool hit_list_is_stalled(const hit_list *list);

/* Whether a source has failed for a reason other than the query. */
bool hit_list_has_faults(const hit_list *list);

/* Whether more than one source has hits, so that a position needs every record before it. */
bool hit_list_is_merged(const hit_list *list);

/* Whether it is bound to outgrow `result-memory` on its way to that position. */
bool hit_list_will_outgrow(const hit_list *list, size_t last);

/* An upper bound, which falls as the list grows; and the first that there was. */
size_t hit_list_total(const hit_list *list);
size_t hit_list_first_total(const hit_list *list);
bool hit_list_is_exact(const hit_list *list);

size_t hit_list_memory(const hit_list *list);

/* A digest of how it begins and of how its sources have fared, which is the same for two lists of
 * one query if they have the same hits, as far as that can be told. The caller frees it. */
char *hit_list_fingerprint(const hit_list *list);

/* Adds each source's report to the page. */
void hit_list_report(const hit_list *list, result_page *page);

search_progress hit_list_progress(const hit_list *list, size_t most);

/* Adds the hits at settled positions. */
void hit_list_copy(const hit_list *list, size_t first, size_t last, GPtrArray *hits);

/* Lets go of what can be had again, after a page has been used; but not of those positions. */
void hit_list_trim(hit_list *list, size_t first, size_t last);
