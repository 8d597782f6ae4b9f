#include "records/match/wording.h"

#include "base/distance.h"
#include "base/fold.h"
#include "base/text.h"

#include <string.h>

#define DIGITS "0123456789"
#define SMALL_WORDS "the a an and of on in for der die das ein eine und le la les l et el los il y"
#define KINDS_OF_CONTRIBUTION                                                                      \
    "abstract extended summary poster panel tutorial keynote invited demo demonstration"
#define SUBTITLE_MARKS ":;=(/：（—"

/* A comparison takes time in proportion to the square of the words. */
enum {
    MAX_WORDS = 80,
    LETTERS_PER_SLIP = 20,
    MOST_SLIPS = 4,
    SHORTEST_ABBREVIATION = 3,
    SHORTEST_MISSPELLING = 6,
    MOST_INITIALS = 2,
    WORDS_OF_A_PART = 2
};

static bool is_noise(const char *word, size_t length, const char *noise)
{
    for (const char *found = noise; (found = strchr(found, *word)); found++)
        if ((found == noise || found[-1] == ' ') && strncmp(found, word, length) == 0 &&
            (found[length] == ' ' || !found[length]))
            return true;
    return false;
}

const char *wording_of(arena *arena, const char *text, const char *noise)
{
    if (!text || !*text)
        return "";
    /* Text that was once on a web page keeps its character references. */
    g_autofree char *plain = strchr(text, '&') ? text_resolve_references(text) : NULL;
    g_autofree char *folded = fold(plain ? plain : text);
    char *end = folded;
    size_t count = 0;
    for (char *word = folded; *word++;) {
        size_t length = fold_token_length(word);
        /* Past the limit only numbers count, since they may be all that differs. */
        if (!is_noise(word, length, noise) &&
            (++count <= MAX_WORDS || (g_ascii_isdigit(*word) && count <= 2 * MAX_WORDS)))
            end = (char *)memmove(end, word - 1, length + 1) + length + 1;
        word += length;
    }
    return arena_strndup(arena, folded, end - folded);
}

static bool is_same_word(const char *a, const char *b, leniency leniency)
{
    if (*a != *b)
        return false;
    size_t shorter = MIN(fold_token_length(a), fold_token_length(b));
    size_t longer = MAX(fold_token_length(a), fold_token_length(b));
    if (memcmp(a, b, shorter) == 0 &&
        (shorter == longer || (leniency == OR_ABBREVIATED && shorter >= SHORTEST_ABBREVIATION)))
        return true;
    if (leniency == AS_FORENAME && memcmp(a, b, shorter > MOST_INITIALS ? shorter : 1) == 0)
        return true;
    bool may_slip =
        leniency == AS_FORENAME || (leniency == OR_MISSPELT && shorter >= SHORTEST_MISSPELLING);
    if (!may_slip || longer - shorter > 1)
        return false;
    g_autofree char *one = g_strndup(a, fold_token_length(a));
    g_autofree char *other = g_strndup(b, fold_token_length(b));
    return g_str_is_ascii(one) && !strpbrk(one, DIGITS) && edit_distance(one, other, 1) <= 1;
}

static bool has_word(const char *words, const char *word, leniency leniency)
{
    FOR_EACH_TOKEN (each, words)
        if (is_same_word(each, word, leniency))
            return true;
    return false;
}

size_t wording_shared(const char *a, const char *b, leniency leniency)
{
    size_t count = 0;
    FOR_EACH_TOKEN (word, a)
        count += has_word(b, word, leniency);
    return count;
}

bool wording_is_within(const char *part, const char *whole, leniency leniency)
{
    FOR_EACH_TOKEN (word, part)
        if (!has_word(whole, word, leniency))
            return false;
    return true;
}

size_t wording_count(const char *words)
{
    size_t count = 0;
    for (; *words; words++)
        count += *words == ' ';
    return count;
}

/* From 1 to 10, or 0. */
static int chinese_digit(const char *word, size_t length)
{
    static const char digits[] = "一二三四五六七八九十";
    const char *found = length == strlen("一") && (guchar)*word >= 0x80
                            ? memmem(digits, sizeof digits, word, length)
                            : NULL;
    return found ? 1 + (int)((found - digits) / length) : 0;
}

/* Roman numerals to 39, which no common word spells; and Chinese digits. 0 if it is neither. */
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

/* In English, German, French, Czech, Spanish and, for editions, Chinese. */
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
    return (guchar)*word >= 0x80 && has_word(" 上 中 下", word, AS_SPELT) &&
           (!*next || has_word(" 册 卷 部 集 篇 编", next + 1, AS_SPELT));
}

static void append_marks(GString *out, const char *word)
{
    size_t before = out->len;
    append_numbers(out, word);
    /* The s of a possessive is no mark. */
    if ((out->len == before && fold_token_length(word) == 1 && *word != 's') ||
        names_chinese_volume(word))
        g_string_append_printf(out, " %.*s", (int)fold_token_length(word), word);
}

const char *wording_numbers(arena *arena, const char *text)
{
    if (!*text)
        return "";
    /* "v." is a caption, where "V" is five. */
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

static bool names_a_part(const char *note)
{
    g_autofree char *folded = fold(note);
    g_autoptr(GString) marks = g_string_new(NULL);
    FOR_EACH_TOKEN (word, folded)
        append_marks(marks, word);
    return marks->len > 0 && wording_count(folded) <= 2 * WORDS_OF_A_PART;
}

/* A note in brackets at the end, such as "[Chinese]", is the indexer's. Brackets around the whole
 * title say that it is supplied or translated. */
static void drop_note(char *text)
{
    for (char *open; (open = strrchr(text, '[')) && open > text;) {
        const char *close = strchr(open, ']');
        if (!close || close[1 + strspn(close + 1, " .")] || names_a_part(open))
            break;
        *open = '\0';
    }
}

/* Indexers add such as "(poster abstract)", each in their own words and place. */
static void blank_kind_of_contribution(char *title)
{
    for (char *open = title; (open = strchr(open, '(')); open++) {
        g_autofree char *first = g_strndup(open + 1, MIN(strcspn(open + 1, " ()"), 20));
        size_t length = strcspn(open + 1, "()") + 1;
        if (open[length] == ')' && text_is_one_of(first, KINDS_OF_CONTRIBUTION))
            memset(open, ' ', length + 1);
    }
}

static size_t main_title_bytes(const char *title)
{
    for (const char *c = g_utf8_next_char(title); *title && *c; c = g_utf8_next_char(c))
        if (!g_ascii_isalnum(*c) &&
            (*c == ' '   ? c[1] == '-' && c[2] == ' '
             : *c == '-' ? c[1] == '-'
                         : g_utf8_strchr(SUBTITLE_MARKS, -1, g_utf8_get_char(c)) != NULL))
            return c - title;
    return strlen(title);
}

/* C, C++ and C# differ only in what is otherwise punctuation. */
static char *with_signs_spelt(const char *title)
{
    if (!strpbrk(title, "&+#"))
        return g_strdup(title);
    g_autofree char *plain = text_resolve_references(title);
    GString *text = g_string_new(plain);
    g_string_replace(text, "++", " plusplus ", 0);
    g_string_replace(text, "C#", "C sharp ", 0);
    g_string_replace(text, "F#", "F sharp ", 0);
    return g_string_free(text, false);
}

title_form title_form_of(arena *arena, const char *title)
{
    g_autofree char *text = with_signs_spelt(title);
    drop_note(text);
    blank_kind_of_contribution(text);
    title_form form = {.words = wording_of(arena, text, SMALL_WORDS)};
    char *letters = arena_reserve(arena, strlen(form.words) + 1);
    size_t length = 0;
    for (const char *c = form.words; (letters[length] = *c); c++)
        length += *c != ' ';
    form.letters = letters;
    form.is_latin = g_str_is_ascii(letters);
    g_autoptr(GString) marks = g_string_new(NULL);
    FOR_EACH_TOKEN (word, form.words)
        append_marks(marks, word);
    form.marks = arena_strdup(arena, marks->str);

    char *subtitle = text + main_title_bytes(text);
    form.main_length = length;
    if (*subtitle) {
        *subtitle = '\0';
        const char *main = wording_of(arena, text, SMALL_WORDS);
        form.main_length = MIN(strlen(main) - wording_count(main), length);
    }
    return form;
}

static bool is_shortened(const title_form *part, const title_form *whole)
{
    return strlen(part->letters) == whole->main_length &&
           g_str_has_prefix(whole->letters, part->letters);
}

/* Whether `whole` goes on after `part` with a subtitle whose numbers name no part: they come too
 * late for that, or are the year of a meeting that has been named at length. */
static bool is_continued(const title_form *part, const title_form *whole)
{
    size_t length = strlen(part->words);
    if (!g_str_has_prefix(whole->words, part->words) || whole->words[length] != ' ')
        return false;
    g_autoptr(GString) marks = g_string_new(NULL);
    bool is_long = wording_count(part->words) >= UNMISTAKABLE_WORDS;
    int count = 0;
    FOR_EACH_TOKEN (word, whole->words + length)
        if (count++ < WORDS_OF_A_PART && !(is_long && strspn(word, DIGITS) == strlen("YYYY")))
            append_marks(marks, word);
    return marks->len == 0;
}

static bool has_main_words(const title_form *whole, const title_form *other)
{
    size_t letters = 0;
    FOR_EACH_TOKEN (word, other->words) {
        if (letters >= other->main_length)
            break;
        if (!has_word(whole->words, word, AS_SPELT))
            return false;
        letters += fold_token_length(word);
    }
    return letters > 0;
}

title_likeness title_compare(const title_form *a, const title_form *b)
{
    if (!*a->letters || !*b->letters)
        return TITLES_DIFFER;
    bool same_marks = g_str_equal(a->marks, b->marks);
    if (g_str_equal(a->letters, b->letters))
        return TITLES_EQUAL;
    if (same_marks && (is_shortened(a, b) || is_shortened(b, a)))
        return TITLES_SHORTENED;

    /* One Chinese character is a word, and no slip. */
    size_t slips = a->is_latin ? MIN(strlen(a->letters) / LETTERS_PER_SLIP, MOST_SLIPS) : 0;
    if (same_marks && edit_distance(a->letters, b->letters, slips) <= slips)
        return TITLES_NEAR;
    if (same_marks && (wording_is_within(a->words, b->words, OR_MISSPELT) ||
                       wording_is_within(b->words, a->words, OR_MISSPELT)))
        return TITLES_CONTAINED;
    if (is_continued(a, b) || is_continued(b, a))
        return TITLES_CONTAINED;
    bool marks_fit = wording_is_within(a->marks, b->marks, AS_SPELT) ||
                     wording_is_within(b->marks, a->marks, AS_SPELT);
    return marks_fit && (has_main_words(a, b) || has_main_words(b, a)) ? TITLES_OVERLAP
                                                                       : TITLES_DIFFER;
}
