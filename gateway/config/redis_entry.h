/* redis: in a config file. */
#pragma once

#include "gateway/config/settings.h"

/* Into a redis_address. */
setting_fn redis_entry_read;
