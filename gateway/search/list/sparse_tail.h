/* The far part of a list in which only one source has hits. Nothing needs merging there, so a page
 * at any depth is fetched straight from the source, without the records before it.
 *
 * The tail keeps only some of its hits, but it keeps the key of every record that it has ever had.
 * So a position that is read again has the same record, even if that has moved at the source. If
 * the record is gone, the position has none. Positions count from 1, at the start of the tail.
 *
 * A record that has been listed early is still somewhere among the tail's. To leave it out would
 * move all later positions, which may have been served. So another hit is kept back for each such
 * record, and takes its place. */
#pragma once

#include "gateway/search/fetching/source_search.h"

typedef struct sparse_tail sparse_tail;

/* The tail begins after the records that have been taken from that source so far. It takes over the
 * `substitutes`, which are hits, one for each of the source's records that are `ahead`. */
sparse_tail *sparse_tail_new(source_search *from, GPtrArray *substitutes);
void sparse_tail_free(sparse_tail *tail);

size_t sparse_tail_length(const sparse_tail *tail);
size_t sparse_tail_memory(const sparse_tail *tail);

/* Returns the first of those positions that has to be fetched, or 0 if none has. */
size_t sparse_tail_missing(const sparse_tail *tail, size_t first, size_t last);

/* Makes the source fetch from `first` on. It may take more than one fetch to reach `last`. */
void sparse_tail_fetch(sparse_tail *tail, size_t first, size_t last);

/* Whether the last fetch was only for records that already have their positions. */
bool sparse_tail_is_refetching(const sparse_tail *tail);

/* Takes one of the records that the fetch has brought, and returns whether there is more to do. */
bool sparse_tail_step(sparse_tail *tail);

/* The position must not be missing. Returns NULL if its record cannot be had, and it could not be
 * left out because later positions had already been given out. */
hit *sparse_tail_hit(const sparse_tail *tail, size_t position);

/* Whether it keeps many hits, or hits of more than that many bytes. */
bool sparse_tail_is_large(const sparse_tail *tail, size_t most_memory);

/* Frees all hits but those at the given positions. If `last` is `first` - 1, it keeps none. */
void sparse_tail_keep_only(sparse_tail *tail, size_t first, size_t last);
