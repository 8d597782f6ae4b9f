/* The settings of a store, and of a file of records, which becomes a store in memory. */
#pragma once

#include "backends/source.h"

extern const backend_config store_config, file_config;
