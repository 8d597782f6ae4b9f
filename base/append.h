/* Inline functions that append to a GString, for the loops in which a search spends its time.
 * Before GLib 2.76, each of GLib's own appends is a call to its general insert function. */
#pragma once

#include <glib.h>
#include <string.h>

/* Makes room for `most` bytes, and returns where to write them. Call append_end() afterwards. */
static inline char *append_begin(GString *out, size_t most)
{
    size_t length = out->len;
    if (length + most >= out->allocated_len)
        g_string_set_size(out, length + most)->len = length;
    return out->str + length;
}

/* `end` points just past the last byte that was written. */
static inline void append_end(GString *out, char *end)
{
    *end = '\0';
    out->len = end - out->str;
}

static inline void append_bytes(GString *out, const char *bytes, size_t length)
{
    append_end(out, (char *)memcpy(append_begin(out, length), bytes, length) + length);
}

static inline void append_byte(GString *out, char byte)
{
    append_bytes(out, &byte, 1);
}

static inline void append_restart(GString *out)
{
    append_end(out, out->str);
}

static inline void append_decimal(GString *out, guint64 number)
{
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    append_bytes(out, first, digits + sizeof digits - first);
}

static inline void append_text(GString *out, const char *text)
{
    append_bytes(out, text, strlen(text));
}
