/* Turns the records that arrive into hits, and gives each its position as soon as nothing that is
 * still to come could belong before it. */
#pragma once

#include "gateway/search/plan.h"
#include "gateway/search/source_search.h"

typedef struct assembly assembly;

/* In a list that is shared, another node may have served any hit that has a position. */
assembly *assembly_new(const search_plan *plan, bool is_shared);
void assembly_free(assembly *assembly);

/* Whether what has arrived is of no use without all that follows: a source that does not sort joins
 * a sorted list whole, or not at all. */
bool assembly_needs_rest(const assembly *assembly, const branch *branch);

/* Both of these begin work that assembly_step() then does. */

/* Fails the branches whose arrivals cannot be put in the list's order. Only sorting needs it. */
void assembly_begin_check(assembly *assembly, GPtrArray *branches);
bool assembly_sorts(const assembly *assembly);

/* Takes what has arrived at the branches, which are those that have not failed. `may_merge` is
 * false where only one source has hits. */
void assembly_begin_round(assembly *assembly, GPtrArray *branches, bool may_merge);

/* Deals with one record, and returns whether there is more to do. */
bool assembly_step(assembly *assembly);

/* The bytes that a round may go through, besides those that have arrived. */
size_t assembly_work(const assembly *assembly);

/* Whether the list cannot go on without more from that one of the branches. */
bool assembly_needs(const assembly *assembly, GPtrArray *branches, const branch *branch);

/* Whether the rest of a lone branch's records can follow in the order in which they come. */
bool assembly_allows_tail(const assembly *assembly, const branch *branch);

/* Whether its order leaves out records that lack a value. */
bool assembly_leaves_out(const assembly *assembly);

/* The hits that have positions, and the number of those that are waiting for one. */
const GPtrArray *assembly_placed(const assembly *assembly);
size_t assembly_waiting(const assembly *assembly);

size_t assembly_memory(const assembly *assembly);

/* About how much more it would take to have that many hits, with no more than `unseen` further
 * records. 0 if too few have been seen to tell; `much` is the memory that is enough to go by. */
size_t assembly_foresee(const assembly *assembly, size_t hits, size_t unseen, size_t much);
