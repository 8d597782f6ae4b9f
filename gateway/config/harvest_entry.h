/* What stands under harvest: in a store's entry. */
#pragma once

#include "gateway/config/config.h"
#include "gateway/config/settings.h"

/* Its field is the source's settings. */
setting_fn harvest_entries_read;

/* When all sources have been read: finds the tables that are named, and refuses repeats. */
bool harvest_entries_finish(config *config, GError **error);
