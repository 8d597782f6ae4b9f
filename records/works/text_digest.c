#include "records/works/text_digest.h"

#include "base/quick_digest.h"
#include "base/text/fold.h"
#include "records/match/signs.h"
#include "records/works/vocabulary.h"

text_digest digest_of(const char *text)
{
    return text ? quick_digest(text, strlen(text)) : 0;
}

text_digest digest_of_words(const char *text)
{
    g_autofree char *words = text ? fold(text) : NULL;
    return digest_of(words);
}

/* The words are run together, since people divide them differently, but 1.5 does not become 15. */
text_digest digest_of_title(const char *title)
{
    if (!*title)
        return 0;
    g_autofree char *spelt = signs_spell(title);
    g_autofree char *words = fold(spelt ? spelt : title);
    char *end = words; /* The letters are moved to the front, over what has been read. */
    bool follows_digit = false;
    for (const char *word = words, *next; *word++; word = next) {
        size_t length = fold_token_length(word);
        next = word + length;
        bool is_between_digits = follows_digit && g_ascii_isdigit(*word);
        follows_digit = g_ascii_isdigit(next[-1]);
        if (*next && vocabulary_classes(word) & (word == words + 1 ? WORD_ARTICLE : WORD_AND))
            continue;
        if (is_between_digits)
            *end++ = ' ';
        end = (char *)memmove(end, word, length) + length;
    }
    return quick_digest(words, end - words);
}

bool digest_set_has(const digest_set *set, text_digest wanted)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i] == wanted)
            return true;
    return false;
}

void digest_set_add(digest_set *set, text_digest added)
{
    if (added && set->count < DIGESTS_IN_SET && !digest_set_has(set, added))
        set->items[set->count++] = added;
}

bool digest_sets_overlap(const digest_set *a, const digest_set *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (digest_set_has(b, a->items[i]))
            return true;
    return false;
}
