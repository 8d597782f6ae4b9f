/* Finds a record's duplicate among the hits of one list, at a cost that does not grow with it. */
#pragma once

#include "gateway/search/hit.h"

typedef struct merger merger;

merger *merger_new(void);
void merger_free(merger *merger);
size_t merger_memory(const merger *merger);

/* It lasts as long as the merger. */
const profile *merger_profile(merger *merger, record *record);

/* The hit that the record is surest to belong to, or NULL. It is never one that has a record from
 * the same source, or one that any of whose records forbids it. */
hit *merger_find(merger *merger, const profile *profile, const source_settings *source,
                 const char **reason);

/* Lets later records find the hit by this one of its records. */
void merger_add(merger *merger, const profile *profile, hit *hit);
