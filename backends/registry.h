/* The kinds of source. */
#pragma once

#include "backends/source.h"

extern const backend backend_z3950;
extern const backend backend_sru;
extern const backend backend_store;
extern const backend backend_table;

/* NULL if none claims it. */
const backend *backend_for(const source_settings *settings);

/* Opens a source that one of them claims. An error begins with its place in the config. */
source *backend_open(const source_settings *settings, loop *loop, GError **error);
