#include "records/works/text_digest.h"

#include "base/text/fold.h"
#include "records/match/signs.h"
#include "records/works/vocabulary.h"

enum { MD5_SIZE = 16 };

text_digest digest_of(const char *text)
{
    if (!text || !*text)
        return 0;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    guint64 halves[MD5_SIZE / sizeof(guint64)];
    g_checksum_update(sum, (const guchar *)text, -1);
    g_checksum_get_digest(sum, (guint8 *)halves, &(gsize){sizeof halves});
    return GUINT64_FROM_BE(halves[0]);
}

text_digest digest_of_words(const char *text)
{
    g_autofree char *words = text ? fold(text) : NULL;
    return digest_of(words);
}

/* The words are run together, since people divide them differently, but 1.5 does not become 15. */
text_digest digest_of_title(const char *title)
{
    g_autofree char *spelt = signs_spell(title);
    g_autofree char *words = fold(spelt ? spelt : title);
    g_autoptr(GString) letters = g_string_new(NULL);
    FOR_EACH_TOKEN (word, words) {
        size_t length = fold_token_length(word);
        bool is_first = word == words + 1;
        if (word[length] && vocabulary_classes(word) & (is_first ? WORD_ARTICLE : WORD_AND))
            continue;
        if (!is_first && g_ascii_isdigit(word[-2]) && g_ascii_isdigit(*word))
            g_string_append_c(letters, ' ');
        g_string_append_len(letters, word, (gssize)length);
    }
    return digest_of(letters->str);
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
