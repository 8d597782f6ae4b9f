/* Learns how far into its result set a source lets us read. Many sources count more hits than they
 * will present, and refuse any range that crosses their real end. That end is found by bisection,
 * one record at a time.
 *
 * For example, a target counts 500 hits but presents only 105. After it refuses 101 to 120, single
 * records are asked for until 105 is known to be the last. If all of 101 to 120 had been there, the
 * request would have been too long, and later ones would ask for 10 records. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t highest_read; /* The highest position that is known to be readable. */
    size_t end;          /* The highest position that may be readable. */
    size_t most;         /* How many records one request may ask for. */
    size_t refused_last; /* The last position of the refused range; 0 unless bisecting. */
    size_t upper_bound;  /* One more than the highest position that is still in doubt. */
    size_t refused_length;
} readable_range;

readable_range readable_range_new(size_t most);

/* Notes that records have arrived, up to that position. */
void readable_range_note_given(readable_range *range, size_t position);

/* Notes that a range was refused, which may start a bisection. */
void readable_range_note_refused(readable_range *range, size_t first, size_t last);

/* Returns the single position to ask for next, or 0 if no bisection is under way. */
size_t readable_range_probe(const readable_range *range);

/* Notes whether the record at readable_range_probe() arrived. */
void readable_range_note_probe(readable_range *range, bool was_given);
