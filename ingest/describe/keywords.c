#include "ingest/describe/keywords.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/dc/qualified_terms.h"

#include <string.h>
#include <unicode/ubrk.h>

enum { MOST_SUGGESTED = 8, SHORTEST = 4, SHORTEST_UNSPACED = 2, LONGEST = 40, STEM = 6 };

static const char common_words[] =
    "about above after again against also although among another because been before being below "
    "between both could does doing down during each either even every figure first from further "
    "have having here however http https into just like made make many more most much must only "
    "other over page same second several shall should since some still such table than that their "
    "them then there therefore these they this those three through thus under until upon used "
    "using very well were what when where whether which while will with within without would your "
    "abych ačkoli anebo ani budou bude budeme byla byli bylo byly byste často další dále dnes jako "
    "jaké jaký jeho jejich její jenom ještě jestli jiné jsem jsme jsou jste když kolem která které "
    "který kteří kterou kterých lze mají mezi mohou může např například nebo neboť než není pak "
    "podle pokud potom pouze právě proto protože před přes první také takže tato tedy tento této "
    "těchto tohoto toho tomto toto tyto však všech všechny velmi více vůbec zatím "
    "aber auch dass diese durch eine einem einen einer eines nach nicht oder sich sind über werden "
    "wird "
    "一个 一些 一种 不是 不同 为了 之后 之间 也是 以及 他们 但是 使用 其中 其他 具有 可以 "
    "可能 因为 因此 如果 对于 就是 已经 并且 我们 所以 或者 没有 然后 由于 自己 而且 能够 "
    "这个 这些 这样 这种 进行 通过 那些 需要 主要 本文 什么";

typedef struct {
    const char *word; /* its shortest form */
    size_t count;
} word_count;

/* Words that start with the same letters count as one, so "knihovna" and "knihovny" do. That stands
 * in for a stemmer, which would need to know the language. */
static const char *stem_of(arena *arena, const char *word)
{
    const char *folded = arena_take(arena, fold(word));
    glong length = g_utf8_strlen(folded, -1);
    if (fold_has_unspaced(word))
        return folded;
    length -= length > SHORTEST + 1 && strchr("aeiouys", folded[strlen(folded) - 1]);
    return arena_take(arena, g_utf8_substring(folded, 0, MIN(length, STEM + 1)));
}

static void count_word(arena *arena, GHashTable *by_stem, GPtrArray *all, const char *typed)
{
    g_autofree char *word = g_utf8_strdown(typed, -1);
    glong length = g_utf8_strlen(word, -1);
    if (length < (fold_has_unspaced(word) ? SHORTEST_UNSPACED : SHORTEST) || length > LONGEST ||
        strpbrk(word, "0123456789._'") || text_is_one_of(word, common_words))
        return;
    const char *stem = stem_of(arena, word);
    word_count *own = g_hash_table_lookup(by_stem, stem);
    if (!own) {
        g_hash_table_insert(by_stem, (char *)stem, own = arena_array(arena, word_count, 1));
        g_ptr_array_add(all, own);
    }
    if (own->count++ == 0 || length < g_utf8_strlen(own->word, -1))
        own->word = arena_strdup(arena, word);
}

static int most_frequent_first(const void *a, const void *b)
{
    return (int)(*(word_count *const *)b)->count - (int)(*(word_count *const *)a)->count;
}

void keywords_suggest(dc_record *dc, const char *text)
{
    g_autoptr(GHashTable) by_stem = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    UErrorCode status = U_ZERO_ERROR;
    UText *words = utext_openUTF8(NULL, text, -1, &status);
    UBreakIterator *breaks = ubrk_open(UBRK_WORD, "", NULL, 0, &status);
    ubrk_setUText(breaks, words, &status);
    for (int start = 0, end; U_SUCCESS(status) && (end = ubrk_next(breaks)) != UBRK_DONE;
         start = end)
        if (ubrk_getRuleStatus(breaks) >= UBRK_WORD_LETTER)
            count_word(dc->arena, by_stem, all,
                       arena_strndup(dc->arena, text + start, end - start));
    ubrk_close(breaks);
    utext_close(words);

    for (const dc_value *each = dc->values[DC_SUBJECT]; each; each = each->next) {
        word_count *known = g_hash_table_lookup(by_stem, stem_of(dc->arena, each->text));
        if (known)
            known->count = 0;
    }
    g_ptr_array_sort(all, most_frequent_first);
    for (guint i = 0; i < MIN(all->len, MOST_SUGGESTED) && ((word_count *)all->pdata[i])->count > 1;
         i++)
        dc_add_value(
            dc, DC_SUBJECT,
            (dc_value){.text = ((word_count *)all->pdata[i])->word, .scheme = DC_SUGGESTED});
}
