/* The part of provenance.c that is for this folder alone. harvesting.h explains provenance. */
#pragma once

#include "store/store.h"

/* The characters that are not percent-encoded in an item's name or in a step of provenance. */
#define UNESCAPED_IN_NAMES ":/@=+$,"

/* A digest of the first step, as `items.root` holds it. It gives NULL for NULL. */
const char *provenance_root_digest(arena *arena, const char *provenance);
