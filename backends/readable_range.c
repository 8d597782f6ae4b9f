#include "backends/readable_range.h"

#include <glib.h>

reach reach_new(size_t most)
{
    return (reach){.end = G_MAXSIZE, .most = most};
}

void reach_note_given(reach *reach, size_t position)
{
    reach->given = MAX(reach->given, position);
}

static void conclude(reach *self)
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

void reach_note_refused(reach *reach, size_t first, size_t last)
{
    reach->refused = last;
    reach->above = last + 1;
    reach->length = last - first + 1;
    conclude(reach);
}

size_t reach_trial(const reach *reach)
{
    return reach->refused ? reach->given + (reach->above - reach->given) / 2 : 0;
}

void reach_note_trial(reach *reach, bool was_given)
{
    *(was_given ? &reach->given : &reach->above) = reach_trial(reach);
    conclude(reach);
}
