/* Appending to a GString in the loops that a search spends its time in. Until GLib 2.76, each
 * append of its own is a call that can also insert. */
#pragma once

#include <glib.h>
#include <string.h>

/* Where up to `most` bytes can be put, before append_end() is told where they end. */
static inline char *append_begin(GString *out, size_t most)
{
    size_t length = out->len;
    if (length + most >= out->allocated_len)
        g_string_set_size(out, length + most)->len = length;
    return out->str + length;
}

static inline void append_end(GString *out, char *end)
{
    *end = '\0';
    out->len = end - out->str;
}

static inline void append_bytes(GString *out, const char *bytes, size_t length)
{
    append_end(out, mempcpy(append_begin(out, length), bytes, length));
}

static inline void append_text(GString *out, const char *text)
{
    append_bytes(out, text, strlen(text));
}
