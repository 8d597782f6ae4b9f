/* describe: and urn: in a config file. */
#pragma once

#include "base/settings/reader.h"

/* Their fields are a describing_settings and an urn_settings. */
setting_fn describing_read, describing_read_urn;
