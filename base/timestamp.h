/* Moments in UTC, as seconds since 1970. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum { SECONDS_IN_DAY = 24 * 60 * 60 };

gint64 timestamp_now(void);

/* YYYY-MM-DDThh:mm:ssZ, or only the day. */
const char *timestamp_write(arena *arena, gint64 timestamp, bool as_day);

/* Reads exactly those two forms. A day gives its first second. */
bool timestamp_read(const char *text, gint64 *timestamp, bool *is_day);

/* Reads any form of ISO 8601 that has a day; UTC unless it says otherwise. 0 if it is none. */
gint64 timestamp_read_loosely(const char *text);
