/* Turns the records that arrive into hits, and gives each its position as soon as nothing that is
 * still to come could belong before it. */
#pragma once

#include "gateway/search/plan.h"
#include "gateway/search/source_search.h"

typedef struct hit_ordering hit_ordering;

/* In a list that is shared, another node may have served any hit that has a position. */
hit_ordering *hit_ordering_new(const search_plan *plan, bool is_shared);
void hit_ordering_free(hit_ordering *ordering);

/* Whether what has arrived is of no use without all that follows: a source that does not sort joins
 * a sorted list whole, or not at all. */
bool hit_ordering_needs_rest(const hit_ordering *ordering, const source_search *search);

/* Both of these begin work that hit_ordering_step() then does. */

/* Fails the branches whose arrivals cannot be put in the list's order. Only sorting needs it. */
void hit_ordering_begin_check(hit_ordering *ordering, GPtrArray *searches);
bool hit_ordering_sorts(const hit_ordering *ordering);

/* Takes what has arrived at the branches, which are those that have not failed. `may_merge` is
 * false where only one source has hits. */
void hit_ordering_begin_round(hit_ordering *ordering, GPtrArray *searches, bool may_merge);

/* Deals with one record, and returns whether there is more to do. */
bool hit_ordering_step(hit_ordering *ordering);

/* The bytes that a round may go through, besides those that have arrived. */
size_t hit_ordering_work(const hit_ordering *ordering);

/* Whether the list cannot go on without more from that one of the branches. */
bool hit_ordering_needs(const hit_ordering *ordering, GPtrArray *searches,
                        const source_search *search);

/* Whether the rest of a lone branch's records can follow in the order in which they come. */
bool hit_ordering_allows_tail(const hit_ordering *ordering, const source_search *search);

/* Whether its order leaves out records that lack a value. */
bool hit_ordering_leaves_out(const hit_ordering *ordering);

/* The hits that have positions, and the number of those that are waiting for one. */
const GPtrArray *hit_ordering_placed(const hit_ordering *ordering);
size_t hit_ordering_waiting(const hit_ordering *ordering);

size_t hit_ordering_memory(const hit_ordering *ordering);

/* About how much more it would take to have that many hits, with no more than `unseen` further
 * records. 0 if too few have been seen to tell; `much` is the memory that is enough to go by. */
size_t hit_ordering_foresee(const hit_ordering *ordering, size_t hits, size_t unseen, size_t much);
