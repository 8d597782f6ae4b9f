/* One step in a list's growth, as bytes for a journal: how each branch stands, and what has arrived
 * at it. Only the same version of srugate reads them, since that is part of a plan's scope. */
#pragma once

#include "gateway/search/tail.h"

/* `tail` may be NULL. */
GBytes *step_write(const GPtrArray *branches, const tail *tail);

/* Makes the branches and any tail as they were there. No fetch may be out. */
void step_restore(GBytes *step, const GPtrArray *branches, tail *tail);
