/* Turns the records that arrive into hits, and gives each its position as soon as nothing that is
 * still to come could belong before it. */
#pragma once

#include "gateway/search/branch.h"
#include "gateway/search/plan.h"

typedef struct assembly assembly;

/* In a list that is shared, another node may have served any hit that has a position. */
assembly *assembly_new(const search_plan *plan, bool is_shared);
void assembly_free(assembly *assembly);

/* Whether what has arrived is of no use without all that follows: a source that does not sort joins
 * a sorted list whole, or not at all. */
bool assembly_needs_rest(const assembly *assembly, const branch *branch);

/* Fails a branch whose arrivals cannot be put in the list's order. */
void assembly_check(assembly *assembly, branch *branch);

/* Takes what has arrived at the branches, which are those that have not failed. `may_merge` is
 * false where only one source has hits. */
void assembly_add_round(assembly *assembly, GPtrArray *branches, bool may_merge);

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
