/* Articles, conjunctions and prepositions, which say little of what a text is about. */
#pragma once

#include "base/simd.h"

/* `token` is folded. It knows those of English, Czech, German, French and Spanish. */
bool is_function_word(const char *token, size_t length);

/* A word of up to four bytes, which is padded with NULs, and so can be compared in one step. */
typedef char short_word[4];

static inline bool is_among_short_words(const char *token, size_t length, const short_word *words,
                                        size_t count)
{
    typedef guint32 four_words __attribute__((vector_size(SIMD_SIZE)));
    if (length > sizeof *words || length == 0)
        return false;
    guint32 sought = ((four_words)simd_load(token, length))[0];
    simd_block found = {0};
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i += SIMD_SIZE / sizeof *words)
        found |=
            (simd_block)((four_words)simd_load(words[i], (count - i) * sizeof *words) == sought);
    return simd_bits(found);
}
