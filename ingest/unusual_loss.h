/* How many records a harvest or a nightly load may lose before somebody must confirm it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { USUAL_PERCENT = 20, FEW_RECORDS = 10 };

/* Losing more than a fifth is unusual. Losing a few records is not, even in a small collection,
 * unless they are most of it: 8 of 20 is usual, and 8 of 12 is not. */
static inline bool loss_is_unusual(gint64 lost, gint64 total)
{
    return lost * 100 > total * USUAL_PERCENT && (lost > FEW_RECORDS || lost * 2 > total);
}
