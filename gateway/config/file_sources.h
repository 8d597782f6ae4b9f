/* A source that is a file of records is searched as a store in memory. */
#pragma once

#include "gateway/config/config.h"

/* Loads each such source, and gives it its store's address. The stores last as long as the config.
 */
bool file_sources_load(config *config, GError **error);
