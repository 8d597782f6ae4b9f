/* The entries under schemas: in a config file. */
#pragma once

#include "base/settings/reader.h"

/* Its field is the config. */
setting_fn schema_section_read;
