/* The passwords and keys that sources are used with, wherever in the config they stand. */
#pragma once

#include "backends/settings.h"

/* Whether it is searched or harvested with any. */
bool source_has_credentials(const source_settings *source);
bool harvest_has_credentials(const harvest_settings *harvest);

/* For its `secrets`. */
const char **source_list_secrets(arena *arena, const source_settings *source);
