#include "base/words/function_words.h"

/* clang-format off */
static const short_word function_words[] = {
    "a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "the", "to", "with",
    "do", "k", "na", "o", "v", "ve", "z", "ze",
    "das", "der", "des", "die", "ein", "eine", "und", "von", "zu",
    "d", "de", "du", "et", "l", "la", "le", "les", "un", "une",
    "del", "el", "en", "las", "los", "y",
};
/* clang-format on */

bool is_function_word(const char *token, size_t length)
{
    return is_among_short_words(token, length, function_words, G_N_ELEMENTS(function_words));
}
