/* One entry under "sources:". */
#pragma once

#include "gateway/config/config.h"
#include "gateway/config/settings.h"

/* The reader's context is the config. */
bool source_entry_read(settings_reader *reader, yaml_node_t *name, yaml_node_t *value,
                       source_settings *settings);
