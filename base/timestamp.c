#include "base/timestamp.h"

#include <string.h>

gint64 timestamp_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

const char *timestamp_write(arena *arena, gint64 timestamp, bool as_day)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(timestamp);
    return time ? arena_take(arena, g_date_time_format(time, as_day ? "%F" : "%FT%TZ")) : NULL;
}

/* The names are English, since srugate never sets a locale. */
const char *timestamp_write_for_http(arena *arena, gint64 timestamp)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(timestamp);
    return time ? arena_take(arena, g_date_time_format(time, "%a, %d %b %Y %T GMT")) : NULL;
}

static GDateTime *parse(const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *whole = g_strconcat(text, strpbrk(text, "T ") ? "" : "T00:00:00", NULL);
    return g_date_time_new_from_iso8601(whole, utc);
}

bool timestamp_read(const char *text, gint64 *timestamp, bool *is_day)
{
    bool has_shape = g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d(T\\d\\d:\\d\\d:[0-5]\\dZ)?\\z",
                                          text, G_REGEX_RAW, 0);
    g_autoptr(GDateTime) time = has_shape ? parse(text) : NULL;
    *timestamp = time ? g_date_time_to_unix(time) : 0;
    *is_day = !strchr(text, 'T');
    return time;
}

gint64 timestamp_read_loosely(const char *text)
{
    g_autoptr(GDateTime) time = text ? parse(text) : NULL;
    return time ? g_date_time_to_unix(time) : 0;
}
