/* The back end for a Z39.50 target. */
#pragma once

#include "backends/source.h"

extern const backend backend_z3950;
