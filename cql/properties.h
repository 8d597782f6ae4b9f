/* Reads a pqf.properties file of YAZ, Metaproxy or Zebra into an index map. */
#pragma once

#include "cql/index_map.h"

/* Only the `set` and `index` lines are used. An error message begins with the number of the
 * line. */
bool cql_properties_read(const cql_index_map **map, arena *arena, const char *text, GError **error);
