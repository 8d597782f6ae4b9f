/* Reads the schemas: section of a config file, and compiles the stylesheets that it names. */
#pragma once

#include "base/settings/reader.h"

/* Its field is the config. */
setting_fn schema_section_read;
