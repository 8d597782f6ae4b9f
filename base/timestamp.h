/* Reads and writes timestamps, which are seconds since the start of 1970 in UTC. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum { SECONDS_IN_DAY = 24 * 60 * 60 };

gint64 timestamp_now(void);

/* Returns YYYY-MM-DDThh:mm:ssZ, or with `as_day` only YYYY-MM-DD. */
const char *timestamp_write(arena *arena, gint64 timestamp, bool as_day);

/* Returns such as "Thu, 31 Dec 2026 12:00:00 GMT", which is the form of HTTP and RSS. */
const char *timestamp_write_for_http(arena *arena, gint64 timestamp);

/* Accepts only the two forms that timestamp_write() gives. A day is read as its first second. */
bool timestamp_read(const char *text, gint64 *timestamp, bool *is_day);

/* Accepts any form of ISO 8601 that includes a day, in UTC unless it names a zone. Returns 0 for
 * anything else, and for NULL. */
gint64 timestamp_read_loosely(const char *text);
