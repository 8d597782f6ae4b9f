/* Finds the best key that each hit could have, without reading its places. It uses a summary of
 * each word's postings, which the store's cache keeps. See records/ranking/score_bound.h. */
#pragma once

#include "store/hit_scores.h"

/* Gives a key for each hit, in the same order. None is higher than what score_hits() would give.
 * The numbers must ascend. No keyword may have a mask, and no full text may have been searched. */
GArray *bound_hits(const hit_scorer *scorer, const gint64 *ids, size_t count, GError **error);
