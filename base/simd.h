/* Goes through text sixteen bytes at a time, with the vector types of GCC and Clang. Nothing here
 * reads past the end of a text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The bytes are signed, so `bytes < ' '` finds both control characters and bytes beyond ASCII. */
typedef signed char simd_block __attribute__((vector_size(16)));
typedef guint64 simd_halves __attribute__((vector_size(16)));

enum { SIMD_SIZE = sizeof(simd_block) };

/* Returns a mask that has -1 for each byte at which the search should stop, and 0 for the
 * others. */
typedef simd_block simd_stop_fn(simd_block bytes);

/* Has a bit for each byte that is set in the mask. The first byte's is the lowest. */
static inline unsigned simd_bits(simd_block mask)
{
#ifdef __SSE2__
    return __builtin_ia32_pmovmskb128((char __attribute__((vector_size(16))))mask);
#else
    const guint64 one_of_each = 0x8040201008040201, sum_of_bytes = 0x0101010101010101;
    simd_halves halves = (simd_halves)mask;
    return (GUINT64_FROM_LE(halves[0]) & one_of_each) * sum_of_bytes >> 56 |
           (GUINT64_FROM_LE(halves[1]) & one_of_each) * sum_of_bytes >> 56 << 8;
#endif
}

/* Reads `size` bytes, of which there are at most eight, as a number whose lowest byte is first. */
G_ALWAYS_INLINE static inline guint64 simd_load_number(const char *text, size_t size)
{
    guint64 number = 0;
    memcpy(&number, text, size);
    return GUINT64_FROM_LE(number);
}

/* Reads up to a block of a text that has `length` bytes left. The rest of the block is zero. */
G_ALWAYS_INLINE static inline simd_block simd_load(const char *text, size_t length)
{
    simd_block bytes;
    if (length >= SIMD_SIZE) {
        memcpy(&bytes, text, SIMD_SIZE);
        return bytes;
    }
    /* Two reads that overlap cost less than a loop, or a call to memcpy(). */
    guint64 low = 0;
    guint64 high = 0;
    if (length > 8) {
        low = simd_load_number(text, 8);
        high = simd_load_number(text + length - 8, 8) >> 8 * (SIMD_SIZE - length);
    } else if (length >= 4) {
        low = simd_load_number(text, 4) | simd_load_number(text + length - 4, 4)
                                              << 8 * (length - 4);
    } else if (length > 0) {
        low = simd_load_number(text, 1) |
              simd_load_number(text + length / 2, 1) << 8 * (length / 2) |
              simd_load_number(text + length - 1, 1) << 8 * (length - 1);
    }
    return (simd_block)(simd_halves){GUINT64_TO_LE(low), GUINT64_TO_LE(high)};
}

/* Returns the first byte that `stops` picks out, or `end` if there is none. */
G_ALWAYS_INLINE static inline const char *simd_find(const char *text, const char *end,
                                                    simd_stop_fn *stops)
{
    for (; end - text >= SIMD_SIZE; text += SIMD_SIZE) {
        unsigned found = simd_bits(stops(simd_load(text, SIMD_SIZE)));
        if (found)
            return text + __builtin_ctz(found);
    }
    return text + __builtin_ctz(simd_bits(stops(simd_load(text, end - text))) | 1U << (end - text));
}

/* Whether the text has the byte twice in a row, such as two spaces. The byte is not NUL. */
static inline bool simd_has_twice(const char *text, const char *end, signed char byte)
{
    for (unsigned found = 0; text < end; text += MIN(end - text, SIMD_SIZE)) {
        found = found >> SIMD_SIZE | simd_bits(simd_load(text, end - text) == byte) << 1;
        if (found & found >> 1)
            return true;
    }
    return false;
}

/* Adds up a block of counts, none of which is above SIMD_MOST_SUMMED. */
enum { SIMD_MOST_SUMMED = 15 };
static inline size_t simd_sum(simd_block counts)
{
    const guint64 sum_of_bytes = 0x0101010101010101;
    return (((simd_halves)counts)[0] + ((simd_halves)counts)[1]) * sum_of_bytes >> 56;
}

/* How often the text has the byte, which is not NUL. */
static inline size_t simd_count(const char *text, const char *end, signed char byte)
{
    size_t count = 0;
    for (; text < end; text += MIN(end - text, SIMD_SIZE))
        count += simd_sum(-(simd_load(text, end - text) == byte));
    return count;
}

static inline simd_block simd_between(simd_block bytes, guchar first, guchar last)
{
    typedef guchar unsigned_block __attribute__((vector_size(SIMD_SIZE)));
    /* This moves `first` to the lowest signed value, so that one comparison is enough. */
    return (simd_block)((unsigned_block)bytes + (guchar)(0x80 - first)) <
           (signed char)(last - first + 1 - 0x80);
}

/* Copies the first `length` bytes of the block, but for those that have a bit in `dropped`. It
 * writes up to a block beyond the place that it returns. */
static inline char *simd_copy_without(char *out, simd_block bytes, size_t length, unsigned dropped)
{
    const simd_block padded[2] = {bytes};
    memcpy(out, &bytes, SIMD_SIZE);
    for (; dropped; dropped &= dropped - 1, out--) {
        int at = __builtin_ctz(dropped);
        memcpy(out + at, (const char *)padded + at + 1, SIMD_SIZE);
    }
    return out + length;
}

/* It also picks out NUL. */
static inline simd_block simd_not_ascii(simd_block bytes)
{
    return bytes <= 0;
}

static inline simd_block simd_not_printable(simd_block bytes)
{
    return bytes < ' ';
}
