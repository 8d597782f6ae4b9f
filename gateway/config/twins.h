/* Where a source's records are, for finding two sources that reach the same ones. It errs towards
 * taking two for the same, and looks up no host name. */
#pragma once

#include "backends/settings.h"

typedef struct source_places source_places;

/* The settings outlive it. */
source_places *source_places_new(const source_settings *source);
void source_places_free(source_places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source_places, source_places_free)

/* Whether one source can give any of the other's records. */
bool source_places_overlap(const source_places *one, const source_places *other);
