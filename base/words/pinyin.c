#include "base/words/pinyin.h"

#include "base/text/text.h"

enum { LONGEST_SYLLABLE = 6, MOST_SYLLABLES = 8, MOST_DIVISIONS = 4 };

/* The initials of a row share its finals. A few of the pairs are not in use, which does no harm. */
static const struct {
    const char *initials;
    const char *finals;
} syllables[] = {
    {"b p m f", "a ai an ang ao ei en eng i ian iao ie in ing iu o ou u"},
    {"d t n l", "a ai an ang ao e ei en eng i ian iang iao ie in ing iu ong ou u uan ue ui un uo"},
    {"g k h", "a ai an ang ao e ei en eng ong ou u ua uai uan uang ui un uo"},
    {"j q x", "i ia ian iang iao ie in ing iong iu u uan ue un"},
    {"zh ch sh r z c s", "a ai an ang ao e ei en eng i ong ou u ua uai uan uang ui un uo"},
    {"y", "a an ang ao e i in ing ong ou u uan ue un"},
    {"w", "a ai an ang ei en eng o u"},
    {"m", "e"},
};

#define WITHOUT_INITIAL "ai an ang ao en er ou"

static void add_syllables(GHashTable *all, const char *initial, const char *finals)
{
    g_auto(GStrv) endings = g_strsplit(finals, " ", -1);
    for (char **each = endings; *each; each++)
        g_hash_table_add(all, g_strconcat(initial, *each, NULL));
}

static void *list_syllables(void *unused)
{
    GHashTable *all = g_hash_table_new(g_str_hash, g_str_equal);
    add_syllables(all, "", WITHOUT_INITIAL " a e");
    for (size_t i = 0; i < G_N_ELEMENTS(syllables); i++) {
        g_auto(GStrv) initials = g_strsplit(syllables[i].initials, " ", -1);
        for (char **each = initials; *each; each++)
            add_syllables(all, *each, syllables[i].finals);
    }
    (void)unused;
    return all;
}

bool pinyin_is_syllable(const char *word)
{
    static GOnce all = G_ONCE_INIT;
    return g_hash_table_contains(g_once(&all, list_syllables, NULL), word);
}

/* Pinyin puts an apostrophe before a syllable that starts with a vowel, as in Xi'an. Readers leave
 * it out after n and ng. Taking it as left out elsewhere would read "mean" as "me an". */
static bool may_follow(const GString *before, const char *syllable)
{
    if (!strchr("aeo", *syllable))
        return pinyin_is_syllable(syllable);
    bool is_after_vowel = before->len > 0 && strchr("aeiou", before->str[before->len - 1]);
    return text_is_one_of(syllable, is_after_vowel ? "er" : WITHOUT_INITIAL);
}

static void divide_rest(GPtrArray *found, GString *before, const char *rest, size_t count)
{
    if (!*rest && count > 1)
        g_ptr_array_add(found, g_strdup(before->str));
    size_t had = before->len;
    for (size_t length = MIN(strlen(rest), LONGEST_SYLLABLE);
         length > 0 && count < MOST_SYLLABLES && found->len < MOST_DIVISIONS; length--) {
        char syllable[LONGEST_SYLLABLE + 1];
        g_strlcpy(syllable, rest, length + 1);
        if (!may_follow(before, syllable))
            continue;
        g_string_append_printf(before, "%s%s", had > 0 ? " " : "", syllable);
        divide_rest(found, before, rest + length, count + 1);
        g_string_truncate(before, had);
    }
}

GStrv pinyin_divide(const char *word)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GString) before = g_string_new(NULL);
    if (strlen(word) <= (size_t)LONGEST_SYLLABLE * MOST_SYLLABLES && g_str_is_ascii(word))
        divide_rest(found, before, word, 0);
    g_ptr_array_add(found, NULL);
    return (GStrv)g_ptr_array_free(found, false);
}
