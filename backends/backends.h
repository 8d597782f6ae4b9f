/* The kinds of source. */
#pragma once

#include "backends/source.h"

extern const backend backend_z3950;
extern const backend backend_store;

/* NULL if none claims it. */
const backend *backend_for(const char *url);
