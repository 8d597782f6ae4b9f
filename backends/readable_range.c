#include "backends/readable_range.h"

#include <glib.h>

readable_range readable_range_new(size_t most)
{
    return (readable_range){.end = G_MAXSIZE, .most = most};
}

void readable_range_note_given(readable_range *range, size_t position)
{
    range->highest_read = MAX(range->highest_read, position);
}

static void end_bisection_if_done(readable_range *self)
{
    if (self->highest_read + 1 < self->upper_bound)
        return;
    if (self->highest_read < self->refused_last)
        self->end = self->highest_read;
    else if (self->refused_length > 1) /* All of the range is there, so it was too long. */
        self->most = self->refused_length / 2;
    else
        self->end = self->refused_last - 1;
    self->refused_last = 0;
}

void readable_range_note_refused(readable_range *range, size_t first, size_t last)
{
    range->refused_last = last;
    range->upper_bound = last + 1;
    range->refused_length = last - first + 1;
    end_bisection_if_done(range);
}

size_t readable_range_probe(const readable_range *range)
{
    return range->refused_last
               ? range->highest_read + (range->upper_bound - range->highest_read) / 2
               : 0;
}

void readable_range_note_probe(readable_range *range, bool was_given)
{
    *(was_given ? &range->highest_read : &range->upper_bound) = readable_range_probe(range);
    end_bisection_if_done(range);
}
