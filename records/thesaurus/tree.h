/* Makes the links of a thesaurus, so that every listed heading can be reached from the top. */
#pragma once

#include "records/thesaurus/data.h"

typedef struct {
    heading_number from;
    heading_number to;
} heading_pair;

static inline void add_pair(GArray *pairs, heading_number from, heading_number to)
{
    g_array_append_vals(pairs, &(heading_pair){from, to}, 1);
}

/* Both arrays have heading_pairs, and are changed. In `broader`, `to` is the broader heading. */
void tree_make(thesaurus *self, GArray *broader, GArray *related);
