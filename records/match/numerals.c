#include "records/match/numerals.h"

#include "base/text/fold.h"
#include "records/match/word_list.h"

#include <string.h>

/* Returns the value from 1 to 10 of a Chinese digit, or 0 for any other word. */
static int chinese_digit(const char *word, size_t length)
{
    static const char digits[] = "一二三四五六七八九十";
    const char *found = length == strlen("一") && (guchar)*word >= 0x80
                            ? memmem(digits, sizeof digits, word, length)
                            : NULL;
    return found ? 1 + (int)((found - digits) / length) : 0;
}

/* Returns the value of a Roman numeral or a Chinese digit, or 0. Roman numerals stop at 39, since
 * higher ones such as "di" and "mix" are also common words. */
static int numeral_value(const char *word, size_t length)
{
    static const char *const units[] = {"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"};
    if (*word != 'i' && *word != 'v' && *word != 'x')
        return chinese_digit(word, length);
    size_t tens = MIN(strspn(word, "x"), 3);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strlen(units[i]) == length - tens && memcmp(word + tens, units[i], length - tens) == 0)
            return (int)(10 * tens + i);
    return 0;
}

/* The words are English, German, French, Czech and Spanish. 初 and 再 are Chinese for the first and
 * the second edition. */
static void *index_ordinals(void *unused)
{
    static const char *const ordinals[] = {
        "one first erste premiere prvni primera 初",
        "two second zweite deuxieme druhe druhy segunda 再",
        "three third dritte troisieme treti tercera",
        "four fourth vierte quatrieme ctvrte ctvrty cuarta",
        "fifth funfte cinquieme pate quinta",
        "sixth sechste sixieme seste sexta",
        "seventh siebte septieme sedme",
        "eighth achte huitieme osme",
        "ninth neunte neuvieme devate",
        "tenth zehnte dixieme desate",
    };
    (void)unused;
    GHashTable *values = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < (int)G_N_ELEMENTS(ordinals); i++) {
        g_autofree char **words = g_strsplit(ordinals[i], " ", -1);
        for (char **word = words; *word; word++)
            g_hash_table_insert(values, *word, GINT_TO_POINTER(i + 1));
    }
    return values;
}

static int ordinal_value(const char *word, size_t length)
{
    static GOnce values = G_ONCE_INIT;
    char alone[sizeof "cinquieme"] = "";
    if (length < strlen("one") || length >= sizeof alone)
        return 0;
    return GPOINTER_TO_INT(
        g_hash_table_lookup(g_once(&values, index_ordinals, NULL), memcpy(alone, word, length)));
}

static void append_numbers(GString *out, const char *word)
{
    size_t length = fold_token_length(word);
    int value = numeral_value(word, length);
    value = value > 0 ? value : ordinal_value(word, length);
    if (value > 0)
        g_string_append_printf(out, " %d", value);
    for (const char *end = word + length; word < end; word++) {
        if (!g_ascii_isdigit(*word))
            continue;
        while (*word == '0' && g_ascii_isdigit(word[1]))
            word++;
        g_string_append_c(out, ' ');
        for (; g_ascii_isdigit(*word); word++)
            g_string_append_c(out, *word);
    }
}

/* 上, 中 and 下 are the first, middle and last volume, unless they begin a word such as 上海. */
static bool names_chinese_volume(const char *word)
{
    const char *next = word + fold_token_length(word);
    return (guchar)*word >= 0x80 && word_list_has(" 上 中 下", word, AS_SPELT) &&
           (!*next || word_list_has(" 册 卷 部 集 篇 编", next + 1, AS_SPELT));
}

void numerals_append_designators(GString *out, const char *word)
{
    size_t before = out->len;
    append_numbers(out, word);
    /* The s that folding splits off "Doe's" names no part. */
    if ((out->len == before && fold_token_length(word) == 1 && *word != 's') ||
        names_chinese_volume(word))
        g_string_append_printf(out, " %.*s", (int)fold_token_length(word), word);
}

const char *numerals_of(arena *arena, const char *text)
{
    if (!*text)
        return "";
    /* The "v." of "v. 3" stands for volume, and is not the Roman five. */
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "v.", " ", 0);
    g_autofree char *folded = fold(plain->str);
    g_autoptr(GString) numbers = g_string_new(NULL);
    int chinese = 0;
    FOR_EACH_TOKEN (word, folded) {
        int digit = chinese_digit(word, fold_token_length(word));
        const char *next = word + fold_token_length(word);
        if (digit == 0) {
            append_numbers(numbers, word);
            continue;
        }
        /* 二十三 is 23, and so is 二三. */
        chinese %= 10000;
        chinese = digit == 10 ? 10 * MAX(chinese, 1) : chinese * (chinese % 10 ? 10 : 1) + digit;
        if (!*next || !chinese_digit(next + 1, fold_token_length(next + 1))) {
            g_string_append_printf(numbers, " %d", chinese);
            chinese = 0;
        }
    }
    return arena_strdup(arena, numbers->str);
}
