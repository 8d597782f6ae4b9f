/* How far into its result set a target lets us read. Many count more hits than they will present,
 * and refuse any range that crosses their end. That end is found by bisection, a record at a time.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t given;   /* the highest position that is known to be there */
    size_t end;     /* the highest that may be */
    size_t most;    /* records in one request */
    size_t refused; /* while bisecting: the last position of the range that was refused; else 0 */
    size_t above;   /* and one more than the highest that is still in question */
    size_t length;
} readable_range;

readable_range readable_range_new(size_t most);

/* Tells of records that came, up to that position; and of a range that was refused. */
void readable_range_note_given(readable_range *range, size_t position);
void readable_range_note_refused(readable_range *range, size_t first, size_t last);

/* The one position to ask for next, or 0 if none is in question. */
size_t readable_range_trial(const readable_range *range);
void readable_range_note_trial(readable_range *range, bool was_given);
