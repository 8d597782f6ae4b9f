/* Reads the sources: section of a config file. It knows the keys that every source takes, and gets
 * all others from the back ends. */
#pragma once

#include "gateway/config/config.h"

/* Reads one source, and adds it to the config, which is the reader's context. */
bool source_section_read(settings_reader *reader, yaml_node_t *name, yaml_node_t *value);

/* Lets the back ends complete what depends on other sources. Call it when all have been read. */
bool source_section_finish(config *config, GError **error);
