/* One step in a list's growth, as bytes for a journal: how each branch stands, and what has arrived
 * at it. Only the same version of srugate reads them, since that is part of a plan's scope. */
#pragma once

#include "gateway/search/source_search.h"

/* Change it with the layout, so that builds of one version do not misread each other either. */
#define STEP_FORMAT "2"

/* Without `has_records`, it holds only their keys, which is all that a tail needs. */
GBytes *step_write(const GPtrArray *searches, bool has_records);

/* Makes the branches as they were there. No fetch may be out. */
void step_restore(GBytes *step, const GPtrArray *searches);
