/* Passing over ordinary text sixteen bytes at a time, with the vectors of GCC and Clang. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Being signed, the bytes beyond ASCII are less than a space, as the controls are. */
typedef signed char scan_block __attribute__((vector_size(16)));

/* Gives -1 in the place of each byte to stop at. It must stop at NUL. */
typedef scan_block scan_test(scan_block bytes);

static inline int scan_first(scan_block marks)
{
    guint64 halves[2];
    memcpy(halves, &marks, sizeof halves);
    return halves[0]   ? __builtin_ctzll(GUINT64_FROM_LE(halves[0])) / 8
           : halves[1] ? __builtin_ctzll(GUINT64_FROM_LE(halves[1])) / 8 + 8
                       : (int)sizeof marks;
}

/* The first byte to stop at, or else `end`. */
G_ALWAYS_INLINE static inline const char *scan_until(const char *text, const char *end, scan_test *stops)
{
    for (scan_block bytes; end - text >= (gssize)sizeof bytes; text += sizeof bytes) {
        memcpy(&bytes, text, sizeof bytes);
        size_t first = scan_first(stops(bytes));
        if (first < sizeof bytes)
            return text + first;
    }
    scan_block last = {0};
    memcpy(&last, text, end - text);
    return text + scan_first(stops(last));
}

static inline scan_block scan_not_printable(scan_block bytes)
{
    return bytes < ' ';
}
