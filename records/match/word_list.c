#include "records/match/word_list.h"

#include "base/simd.h"
#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/text/text.h"

#include <string.h>

enum { SHORTEST_ABBREVIATION = 3, SHORTEST_MISSPELLING = 6, MOST_INITIALS = 2 };

/* The list's first word need not have a space before it. */
static inline bool is_listed(const char *word, size_t length, const char *list, size_t list_length)
{
    for (size_t at = 0; at + length <= list_length; at += SIMD_SIZE) {
        /* A place is tried only if it has the first letter, and a word ends where this one would.
         */
        simd_block after = simd_load(list + at + length, list_length - at - length);
        unsigned places = simd_bits((simd_load(list + at, list_length - at) == (signed char)*word) &
                                    ((after == ' ') | (after == '\0')));
        for (; places; places &= places - 1) {
            const char *found = list + at + __builtin_ctz(places);
            if ((found == list || found[-1] == ' ') && strncmp(found, word, length) == 0)
                return true;
        }
    }
    return false;
}

const char *word_list_of(arena *arena, const char *text, const char *stop_words)
{
    if (!text || !*text)
        return "";
    /* A text that was taken from a web page may still have references, such as &amp; or &#228;. */
    g_autofree char *plain = strchr(text, '&') ? text_resolve_references(text) : NULL;
    g_autofree char *folded = fold(plain ? plain : text);
    char *end = folded;
    size_t count = 0;
    size_t stop_length = strlen(stop_words);
    for (const char *word = folded; *word++;) {
        size_t length = fold_token_length(word);
        if (!is_listed(word, length, stop_words, stop_length) && word_list_takes(++count, word))
            end = (end == word - 1 ? end : (char *)memmove(end, word - 1, length + 1)) + length + 1;
        word += length;
    }
    return arena_strndup(arena, folded, end - folded);
}

static bool is_same_word(const char *a, const char *b, word_tolerance tolerance)
{
    size_t shorter = MIN(fold_token_length(a), fold_token_length(b));
    size_t longer = MAX(fold_token_length(a), fold_token_length(b));
    if (memcmp(a, b, shorter) == 0 &&
        (shorter == longer || (tolerance == OR_ABBREVIATED && shorter >= SHORTEST_ABBREVIATION)))
        return true;
    if (tolerance == AS_FORENAME && memcmp(a, b, shorter > MOST_INITIALS ? shorter : 1) == 0)
        return true;
    bool allows_typo =
        tolerance == AS_FORENAME || (tolerance == OR_MISSPELT && shorter >= SHORTEST_MISSPELLING);
    if (!allows_typo || longer - shorter > 1)
        return false;
    g_autofree char *one = g_strndup(a, fold_token_length(a));
    g_autofree char *other = g_strndup(b, fold_token_length(b));
    return g_str_is_ascii(one) && !strpbrk(one, DIGITS) && edit_distance(one, other, 1) <= 1;
}

bool word_list_has(const char *words, const char *word, word_tolerance tolerance)
{
    if (tolerance == AS_SPELT)
        return *word && is_listed(word, fold_token_length(word), words, strlen(words));
    for (const char *each = words; *word && (each = strchr(each, *word)); each++)
        if (each > words && each[-1] == ' ' && is_same_word(each, word, tolerance))
            return true;
    return false;
}

size_t word_list_count_shared(const char *a, const char *b, word_tolerance tolerance)
{
    size_t count = 0;
    FOR_EACH_TOKEN (word, a)
        count += word_list_has(b, word, tolerance);
    return count;
}

bool word_list_is_within(const char *part, const char *whole, word_tolerance tolerance)
{
    FOR_EACH_TOKEN (word, part)
        if (!word_list_has(whole, word, tolerance))
            return false;
    return true;
}

size_t word_list_count(const char *words)
{
    return simd_count(words, words + strlen(words), ' ');
}
