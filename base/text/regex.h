/* A regular expression that is compiled when it is first used, and then kept. */
#pragma once

#include <glib.h>

/* `kept` is a static variable that serves only this pattern. Any thread may call it. */
static inline GRegex *regex_once(GRegex **kept, const char *pattern, GRegexCompileFlags flags)
{
    if (g_once_init_enter(kept))
        g_once_init_leave(kept, g_regex_new(pattern, flags, 0, NULL));
    return *kept;
}
