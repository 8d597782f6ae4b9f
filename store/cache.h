/* What searches have read from one state of a store, and later searches of that state need not read
 * again. It is shared by threads, and counted by reference. */
#pragma once

#include "base/box_cache.h"
#include "store/facet_table.h"
#include "store/handle.h"

typedef struct cached_state {
    store_state state;
    facet_table *facets;
    box_cache *words;  /* The rows that have a word or a phrase: see postings_search.c. */
    box_cache *pieces; /* See pieces.c. */
    box_cache *stems;  /* See word_forms.c. */
} cached_state;

void cached_state_unref(cached_state *cached);

/* These give NULL if the store has no cache. */

static inline box_cache *cached_words(const store *store)
{
    return store->cached ? store->cached->words : NULL;
}

static inline box_cache *cached_pieces(const store *store)
{
    return store->cached ? store->cached->pieces : NULL;
}

static inline box_cache *cached_stems(const store *store)
{
    return store->cached ? store->cached->stems : NULL;
}
