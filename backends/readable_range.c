#include "backends/readable_range.h"

#include <glib.h>

readable_range readable_range_new(size_t most)
{
    return (readable_range){.end = G_MAXSIZE, .most = most};
}

void readable_range_note_given(readable_range *range, size_t position)
{
    range->given = MAX(range->given, position);
}

static void conclude(readable_range *self)
{
    if (self->given + 1 < self->above)
        return;
    if (self->given < self->refused)
        self->end = self->given;
    else if (self->length > 1) /* all of the range is there, so it was too long */
        self->most = self->length / 2;
    else
        self->end = self->refused - 1;
    self->refused = 0;
}

void readable_range_note_refused(readable_range *range, size_t first, size_t last)
{
    range->refused = last;
    range->above = last + 1;
    range->length = last - first + 1;
    conclude(range);
}

size_t readable_range_trial(const readable_range *range)
{
    return range->refused ? range->given + (range->above - range->given) / 2 : 0;
}

void readable_range_note_trial(readable_range *range, bool was_given)
{
    *(was_given ? &range->given : &range->above) = readable_range_trial(range);
    conclude(range);
}
