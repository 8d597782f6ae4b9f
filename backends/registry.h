/* The table of back ends. A new one is a folder with a backend.h, and a line in registry.c. */
#pragma once

#include "backends/source.h"

/* Gives the back end that accepts the source, or NULL if it is a file. */
const backend *backend_for(const source_settings *settings);

/* Opens a source that a back end accepts. An error begins with its place in the config. */
source *backend_open(const source_settings *settings, loop *loop, GError **error);
