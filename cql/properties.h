/* The pqf.properties of YAZ, Metaproxy and Zebra as an index map. */
#pragma once

#include "cql/index_map.h"

/* Reads its `set` and `index` lines. An error begins with the number of the line. */
bool cql_properties_read(const cql_index_map **map, arena *arena, const char *text, GError **error);
