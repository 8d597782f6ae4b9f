/* Reads the keys that only the harvest of a web site has. */
#pragma once

#include "backends/harvest_settings.h"
#include "base/settings/reader.h"

/* Reads a mapping that has `site`. `shared_keys` are those that every harvest over HTTP has. */
bool site_settings_read(settings_reader *reader, yaml_node_t *mapping, const setting *shared_keys,
                        harvest_settings *harvest);
