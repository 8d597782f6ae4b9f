/* The entries under schemas: in a config file. */
#pragma once

#include "gateway/config/settings.h"

/* Its field is the config. */
setting_fn schema_entries_read;
