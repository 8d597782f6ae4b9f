/* Parsing a YAML file, with advice for the slips that people make in one. */
#pragma once

#include "base/settings/reader.h"

/* Reads the reader's path, and returns the top node. If it does, the caller deletes the document.
 */
yaml_node_t *yaml_file_load(settings_reader *reader);
