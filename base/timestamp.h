/* Moments in UTC, as seconds since 1970. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum { SECONDS_IN_DAY = 24 * 60 * 60 };

gint64 moment_now(void);

/* YYYY-MM-DDThh:mm:ssZ, or only the day. */
const char *moment_write(arena *arena, gint64 moment, bool as_day);

/* Reads exactly those two forms. A day gives its first second. */
bool moment_read(const char *text, gint64 *moment, bool *is_day);

/* Reads any form of ISO 8601 that has a day; UTC unless it says otherwise. 0 if it is none. */
gint64 moment_read_loosely(const char *text);
