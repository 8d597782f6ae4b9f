/* describe: and urn: in a config file. */
#pragma once

#include "gateway/config/settings.h"

/* Their fields are a describing_settings and an urn_settings. */
setting_fn describing_read, describing_read_urn;
