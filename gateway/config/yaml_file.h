/* Parses a config file as YAML, and gives advice on the mistakes that people make in one. */
#pragma once

#include "base/settings/reader.h"

/* Parses the file at the reader's path, and returns its top node or NULL. After a success, the
 * caller deletes the reader's document.
 */
yaml_node_t *yaml_file_load(settings_reader *reader);
