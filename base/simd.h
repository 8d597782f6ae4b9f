/* Searches text sixteen bytes at a time, with the vector types of GCC and Clang. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The bytes are signed, so `bytes < ' '` finds both control characters and bytes beyond ASCII. */
typedef signed char scan_block __attribute__((vector_size(16)));

/* Returns a mask that has -1 for each byte at which the search should stop, and 0 for the
 * others. */
typedef scan_block scan_stop_fn(scan_block bytes);

/* Returns the index of the first byte that is set in the mask, or 16 if none is. */
static inline int scan_first(scan_block stop_mask)
{
    guint64 halves[2];
    memcpy(halves, &stop_mask, sizeof halves);
    return halves[0]   ? __builtin_ctzll(GUINT64_FROM_LE(halves[0])) / 8
           : halves[1] ? __builtin_ctzll(GUINT64_FROM_LE(halves[1])) / 8 + 8
                       : (int)sizeof stop_mask;
}

/* Returns the first byte that `stops` picks out, or `end` if there is none. */
G_ALWAYS_INLINE static inline const char *scan_until(const char *text, const char *end,
                                                     scan_stop_fn *stops)
{
    for (scan_block bytes; end - text >= (gssize)sizeof bytes; text += sizeof bytes) {
        memcpy(&bytes, text, sizeof bytes);
        size_t first = scan_first(stops(bytes));
        if (first < sizeof bytes)
            return text + first;
    }
    while (text < end && !stops((scan_block){*text})[0])
        text++;
    return text;
}

/* Whether the text has the byte twice in a row, such as two spaces. */
static inline bool scan_has_twice(const char *text, const char *end, signed char byte)
{
    scan_block found = {0};
    for (scan_block one, next; end - text > (gssize)sizeof one; text += sizeof one) {
        memcpy(&one, text, sizeof one);
        memcpy(&next, text + 1, sizeof next);
        found |= (one == byte) & (next == byte);
    }
    bool is_in_rest = false;
    for (; end - text > 1; text++)
        is_in_rest |= (text[0] == byte) & (text[1] == byte);
    return is_in_rest || scan_first(found) < (int)sizeof found;
}

static inline scan_block scan_not_printable(scan_block bytes)
{
    return bytes < ' ';
}
