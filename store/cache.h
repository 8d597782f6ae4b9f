/* What searches have read from one state of a store, and later searches of that state need not read
 * again. It is shared by threads, and counted by reference. */
#pragma once

#include "base/box_cache.h"
#include "store/facet_table.h"
#include "store/handle.h"

typedef struct cached_state {
    store_state state;
    facet_table *facets;
    box_cache *words;  /* What is known of a word's rows: see postings_search.c and hit_bounds.c. */
    box_cache *pieces; /* See pieces.c. */
    box_cache *texts;  /* Its values are text_boxes: see word_forms.c and cached_has_row(). */
} cached_state;

void cached_state_unref(cached_state *cached);

/* Whether a statement without parameters gives a row. The store need not have a cache. */
bool cached_has_row(store *store, const char *select, bool *has_row, GError **error);

/* These give NULL if the store has no cache. */

static inline box_cache *cached_words(const store *store)
{
    return store->cached ? store->cached->words : NULL;
}

static inline box_cache *cached_pieces(const store *store)
{
    return store->cached ? store->cached->pieces : NULL;
}

static inline box_cache *cached_texts(const store *store)
{
    return store->cached ? store->cached->texts : NULL;
}
