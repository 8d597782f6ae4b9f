/* The back end for somebody else's SQL table or view, which is only ever read. */
#pragma once

#include "backends/source.h"

extern const backend backend_table;
