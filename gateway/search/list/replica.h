/* Keeps this node's copy of a hit list the same as the other nodes' copies.
 *
 * A list depends only on what its sources answered in each round. So before a node adds a round to
 * its list, it offers the round to the set's journal. If another node was quicker, this node drops
 * its own round, and its sources are made to look as if they had fetched the other node's.
 *
 * `sources` is always the array of source_search that the list still uses. None may be fetching. */
#pragma once

#include "gateway/cluster/journal.h"

typedef struct replica replica;

/* `synced` is called later, from the loop, once for each replica_sync() that has returned true. The
 * journal must be freed right after the replica. */
replica *replica_new(journal *journal, loop_fn *synced, void *context);
void replica_free(replica *replica);

/* Encodes the round that the sources have fetched, for the next replica_sync() to offer. Without
 * `with_records`, only the records' keys are shared. It may run on a worker. */
void replica_encode_round(replica *replica, const GPtrArray *sources, bool with_records);

/* Offers the encoded round, if there is one, and asks for the rounds that this node has missed.
 * Returns false if the journal cannot be reached, and the list must go on by itself. */
bool replica_sync(replica *replica);

/* Whether a missed round is waiting to be restored. If so, any round that was offered is void. */
bool replica_has_missed_round(const replica *replica);

/* The size in bytes of the first missed round. */
size_t replica_missed_size(const replica *replica);

/* Puts the sources in the state that they had after the first missed round was fetched, and forgets
 * that round. It may run on a worker. */
void replica_restore_round(replica *replica, const GPtrArray *sources);

/* Whether the last sync brought missed rounds. The journal hands out only so many at a time, so
 * another sync is needed when they have been restored. */
bool replica_may_be_behind(const replica *replica);

/* The bytes of the round that is being offered. */
size_t replica_memory(const replica *replica);
