/* Finds a record's duplicate among the hits of one list. The time that this takes does not grow
 * with the list, because a record is compared only with a few hits that share a match key. */
#pragma once

#include "gateway/search/hit.h"

typedef struct merger merger;

merger *merger_new(size_t source_count);
void merger_free(merger *merger);
size_t merger_memory(const merger *merger);

/* Returns the hit that the record most surely duplicates, or NULL. It never returns a hit that has
 * a record from the same source, or one that has a record which must not be merged with this one.
 * Sources are numbered from 0. */
hit *merger_find(merger *merger, record *record, size_t source);

/* Call this after each merger_find(), when the record has become that holder of a new or an
 * existing hit. It sets the holder's reason, and lets later records find the hit by this record's
 * keys. */
void merger_add(merger *merger, hit *hit, holder *holder);
