/* Reads numbers with units, as people write them: "1.5s", "10 min", "256MiB". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A number without a unit is seconds. */
bool quantity_of_time(const char *text, gint64 *milliseconds);

/* "k", "kB" and "KiB" all mean 1024 bytes, and likewise for M and G. */
bool quantity_of_bytes(const char *text, size_t *bytes);
