/* Searches text sixteen bytes at a time, with the vector types of GCC and Clang. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The bytes are signed, so `bytes < ' '` finds both control characters and bytes beyond ASCII. */
typedef signed char simd_block __attribute__((vector_size(16)));

/* Returns a mask that has -1 for each byte at which the search should stop, and 0 for the
 * others. */
typedef simd_block simd_stop_fn(simd_block bytes);

/* Returns the index of the first byte that is set in the mask, or 16 if none is. */
static inline int simd_first(simd_block stop_mask)
{
    guint64 halves[2];
    memcpy(halves, &stop_mask, sizeof halves);
    return halves[0]   ? __builtin_ctzll(GUINT64_FROM_LE(halves[0])) / 8
           : halves[1] ? __builtin_ctzll(GUINT64_FROM_LE(halves[1])) / 8 + 8
                       : (int)sizeof stop_mask;
}

/* Returns the first byte that `stops` picks out, or `end` if there is none. */
G_ALWAYS_INLINE static inline const char *simd_find(const char *text, const char *end,
                                                    simd_stop_fn *stops)
{
    for (simd_block bytes; end - text >= (gssize)sizeof bytes; text += sizeof bytes) {
        memcpy(&bytes, text, sizeof bytes);
        size_t first = simd_first(stops(bytes));
        if (first < sizeof bytes)
            return text + first;
    }
    while (text < end && !stops((simd_block){*text})[0])
        text++;
    return text;
}

/* Whether the text has the byte twice in a row, such as two spaces. */
static inline bool simd_has_twice(const char *text, const char *end, signed char byte)
{
    simd_block found = {0};
    for (simd_block one, next; end - text > (gssize)sizeof one; text += sizeof one) {
        memcpy(&one, text, sizeof one);
        memcpy(&next, text + 1, sizeof next);
        found |= (one == byte) & (next == byte);
    }
    bool is_in_rest = false;
    for (; end - text > 1; text++)
        is_in_rest |= (text[0] == byte) & (text[1] == byte);
    return is_in_rest || simd_first(found) < (int)sizeof found;
}

static inline simd_block simd_not_printable(simd_block bytes)
{
    return bytes < ' ';
}
