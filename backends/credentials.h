/* Finds the passwords and keys that sources are used with, wherever in the config they stand. */
#pragma once

#include "backends/source.h"

/* Whether the source is searched or harvested with any credentials. */
bool source_has_credentials(const source_settings *source);
bool harvest_has_credentials(const harvest_settings *harvest);

/* Gives any part of its login beyond the user and password; or NULL. */
const char *source_other_credential(const source_settings *source);

/* Gives the list for its `secrets`, which are kept out of messages. */
const char **source_list_secrets(arena *arena, const source_settings *source);
