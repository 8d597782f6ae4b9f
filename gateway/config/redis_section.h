/* redis: in a config file. */
#pragma once

#include "base/settings/reader.h"

/* Into a redis_address. */
setting_fn redis_section_read;
