/* What searches have read from one state of a store, and later searches of that state need not read
 * again. It is shared by threads, and counted by reference. */
#pragma once

#include "store/facet_table.h"
#include "store/searching.h"

typedef struct cached_state {
    store_state state;
    facet_table *facets;
} cached_state;

void cached_state_unref(cached_state *cached);
