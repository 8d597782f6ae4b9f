/* Reads the redis: section of a config file. */
#pragma once

#include "base/settings/reader.h"

/* Its field is a redis_address. */
setting_fn redis_section_read;
