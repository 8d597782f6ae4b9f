/* Finds a record's duplicate among the hits of one list, at a cost that does not grow with it. */
#pragma once

#include "gateway/search/hit.h"

typedef struct merger merger;

merger *merger_new(size_t source_count);
void merger_free(merger *merger);
size_t merger_memory(const merger *merger);

/* The hit that the record is surest to belong to, or NULL. It is never one that has a record from
 * the same source, or one that any of whose records forbids it. Sources are numbered from 0. */
hit *merger_find(merger *merger, record *record, size_t source);

/* The record that was last looked for has become that holder of the hit. This gives the holder its
 * reason, and lets later records find the hit by it. */
void merger_add(merger *merger, hit *hit, holder *holder);
