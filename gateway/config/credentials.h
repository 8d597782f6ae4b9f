/* The passwords and keys that sources are used with, wherever in the config they stand. */
#pragma once

#include "backends/settings.h"

/* Whether it is searched or harvested with any. */
bool source_has_credentials(const source_settings *source);

/* Keeps them out of logs and replies from now on. */
void source_note_secrets(const source_settings *source);
