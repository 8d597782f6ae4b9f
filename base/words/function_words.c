#include "base/words/function_words.h"

#include "base/simd.h"

/* clang-format off */
static const short_word function_words[] = {
    "a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "the", "to", "with",
    "do", "k", "na", "o", "v", "ve", "z", "ze",
    "das", "der", "des", "die", "ein", "eine", "und", "von", "zu",
    "d", "de", "du", "et", "l", "la", "le", "les", "un", "une",
    "del", "el", "en", "las", "los", "y",
};
/* clang-format on */

bool is_among_short_words(const char *token, size_t length, const short_word *words, size_t count)
{
    if (length > sizeof *words)
        return false;
    simd_block padded = simd_load(token, length);
    for (size_t i = 0; i < count; i++)
        if (memcmp(words[i], &padded, sizeof *words) == 0)
            return true;
    return false;
}

bool is_function_word(const char *token, size_t length)
{
    return is_among_short_words(token, length, function_words, G_N_ELEMENTS(function_words));
}
