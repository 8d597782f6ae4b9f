#include "records/match/signs.h"

#include "base/simd.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/match/word_list.h"

/* The names are in the order of the letters in Unicode, which has two sigmas. */
#define GREEK_NAMES                                                                                \
    " alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "    \
    "sigma sigma tau upsilon phi chi psi omega"
#define SIGN_NAMES                                                                                 \
    " sharp flat natural plus minus percent permille dollar euro pound less greater equal equals " \
    "degrees prime star power infinity"
/* A sign without a name is spelt as this word with its code point: √ becomes "sign8730". */
#define UNNAMED "sign"

enum { LONGEST_GREEK_SYMBOL = 3 };

/* This matches wherever one of the patterns below can begin. Trying them all at every letter would
 * double the time of a search. A new pattern must be allowed for here, and in may_have_signs(). */
#define POSSIBLE_START                                                                             \
    "(?![ace-oq-z0-9,.])(?=[<>#+(=%$'*^-]| =|(?<=[A-G])b|(?<=\\d[ -])[dpDP]|[^ "                   \
    "-~\\pL]|[α-ωΑ-Ωµʹ\\x{FF00}-\\x{FFFD}])"

/* At each place the first pattern that matches is taken. None may have a group that captures. */
/* clang-format off */
static const struct {
    const char *pattern;
    const char *words; /* It is NULL where the name depends on the character. */
} spellings[] = {
    {"</?(?i:i|b|em|sub|sup|inf)>",                             ""},
    {"♯|(?<=\\b\\pL)[#＃]",                                     " sharp "},
    {"♭|(?<=\\b[A-G])b(?=[ -](?i:maj|min|dur|moll))",           " flat "},
    {"♮",                                                       " natural "},
    {"±|\\+ ?/ ?[-−]",                                          " plus minus "},
    {"(?<=\\pL\\pL )\\+(?= \\pL\\pL)",                          " and "},
    {"[+＋⁺₊]",                                                 " plus "},
    {"(?<=\\b\\p{Lu})--(?![^ ,:;.)])",                          " minus minus "},
    {"(?<=\\d)⁻",                                               " power minus "},
    {"[⁻₋]|\\([-−–]\\)|(?<=\\w)−(?!\\w)",                       " minus "},
    {"(?<![^ (=<>])(?<!\\d )[-−–](?=\\d{1,3}(?!\\d))",          " minus "}, /* -20 °C */
    {"(?<=\\pL\\d)[-–](?=[ ,/)]|$)",                            " minus "}, /* CD4- cells */
    {"[≤⩽≦]|< ?(?:or |/)?=",                                    " less than or equal to "},
    {"[≥⩾≧]|> ?(?:or |/)?=",                                    " greater than or equal to "},
    {"<(?= ?[-−.$]?\\d(?![\\d-]*>))|(?<= )<(?= )|(?<=\\b\\w)<(?=\\w\\b)", " less than "},
    {"(?<!>)>(?= ?[-−.$]?\\d)|(?<= )>(?= )|(?<=\\b\\w)>(?=\\w\\b)", " greater than "},
    /* Between longer words, = introduces a title in another language. */
    {"(?<=\\b\\w) ?= ?(?!\\p{Lu}\\p{Ll})(?=\\w{1,3}\\b)|(?<=\\w)=(?=\\d)", " equals "},
    {"[%％]|(?<=\\d )(?i:per cent)\\b",                         " percent "},
    {"‰",                                                       " permille "},
    {"\\$(?=\\d)|(?<=\\d)\\$|(?<![^ S])\\$(?![^ ])",            " dollar "},
    {"€",                                                       " euro "},
    {"£",                                                       " pound "},
    {"(?<=\\b[nN])°",                                           "o "},
    {"°|(?<=\\d[ -])(?i:degree)\\b",                            " degrees "},
    {"℃",                                                       " degrees C "},
    {"′(?!\\pL)|(?<=\\b\\d|\\b\\d\\d)['’ʹ](?!\\pL)|(?<=\\b\\pL)['’](?=[-(])", " prime "},
    {"(?<=\\pL)″",                                              " prime prime "},
    {"(?<=\\p{Lu})\\*(?!\\w)",                                  " star "},  /* R*-trees */
    {"(?<=[0-9])(?:\\^|(?=[⁰¹²³⁴-⁹]))",                         " power "},
    {"(?=[¼-¾⅐-⅞])",                                            " "},
    {"∞",                                                       " infinity "},
    {"×",                                                       " x "},
    {"µ",                                                       " mu "},
    /* These symbols are used as punctuation or ornament, or stand for a lost character. */
    {"[©®™℗℠№¦¬−∼⁄∕∙⋅∶∣★☆\\x{2500}-\\x{25FF}\\x{FF00}-\\x{FFFD}]", " "},
    {"(?![ -~])[\\p{Sm}\\p{Sc}\\p{So}]|[α-ωΑ-Ω]",               NULL},
};
/* clang-format on */

static void *compile_spellings(void *unused)
{
    (void)unused;
    g_autoptr(GString) all = g_string_new(POSSIBLE_START "(?:");
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_string_append_printf(all, "%s(%s)", i > 0 ? "|" : "", spellings[i].pattern);
    return g_regex_new(g_string_append_c(all, ')')->str, G_REGEX_OPTIMIZE, 0, NULL);
}

static bool is_greek(gunichar c)
{
    return c >= 0x80 && g_unichar_get_script(c) == G_UNICODE_SCRIPT_GREEK;
}

/* Whether the title is written in Greek, so that its letters are not symbols. It is if it has four
 * Greek letters in a row, or no letters of another script. */
static bool is_in_greek(const char *title)
{
    bool has_other_letter = false;
    int run = 0;
    for (; *title && run <= LONGEST_GREEK_SYMBOL; title = g_utf8_next_char(title)) {
        gunichar c = g_utf8_get_char(title);
        run = is_greek(c) ? run + 1 : 0;
        has_other_letter |= run == 0 && g_unichar_isalpha(c);
    }
    return run > LONGEST_GREEK_SYMBOL || !has_other_letter;
}

static void append_greek_name(GString *out, gunichar letter)
{
    gunichar each = U'α';
    FOR_EACH_TOKEN (name, GREEK_NAMES)
        if (each++ == g_unichar_tolower(letter))
            g_string_append_printf(out, " %.*s ", (int)fold_token_length(name), name);
}

static gboolean append_spelling(const GMatchInfo *match, GString *out, void *keeps_greek)
{
    /* Only one group matches, so the count of groups tells which pattern it was. */
    int group = g_match_info_get_match_count(match) - 1;
    g_autofree char *sign = g_match_info_fetch(match, 0);
    gunichar c = g_utf8_get_char(sign);
    if (spellings[group - 1].words)
        g_string_append(out, spellings[group - 1].words);
    else if (!g_unichar_isalpha(c))
        g_string_append_printf(out, " " UNNAMED "%u ", c);
    else if (*(bool *)keeps_greek)
        g_string_append(out, sign);
    else
        append_greek_name(out, c);
    return false;
}

static bool is_letter_byte(char byte)
{
    return g_ascii_isalpha(byte) || (guchar)byte >= 0x80;
}

static bool may_begin_sign(const char *title, const char *c)
{
    char before = c > title ? c[-1] : ' ';
    char earlier = c > title + 1 ? c[-2] : ' ';
    switch (*c) {
    case '-':
        return (c[1] == '-' && is_letter_byte(before) && !g_ascii_islower(before)) ||
               (before == '(' && c[1] == ')') || (strchr(" (", before) && g_ascii_isdigit(c[1])) ||
               (g_ascii_isdigit(before) && is_letter_byte(earlier));
    case '\'':
        return g_ascii_isdigit(before) || c[1] == '-' || c[1] == '(';
    case 'b':
        return before >= 'A' && before <= 'G' && !g_ascii_isalpha(c[1]);
    case '0' ... '9':
        return (c[1] == ' ' || c[1] == '-') &&
               (text_after(c + 2, "degree") || text_after(c + 2, "per cent"));
    case '#':
    case '$':
    case '%':
    case '*':
    case '+':
    case '<':
    case '=':
    case '>':
    case '^':
        return true;
    default:
        return false;
    }
}

static simd_block is_no_plain_letter(simd_block bytes)
{
    return (((bytes | ' ') < 'a') & (bytes != ' ') & (bytes != ',') & (bytes != '.')) |
           (bytes == 'b') | (bytes == '^');
}

/* This quick test saves most titles from the regular expression. */
static bool may_have_signs(const char *title)
{
    const char *end = title + strlen(title);
    for (const char *c = title; (c = simd_find(c, end, is_no_plain_letter)) < end;
         c = g_utf8_next_char(c)) {
        gunichar wide = (guchar)*c < 0x80 ? 0 : g_utf8_get_char(c);
        if (wide ? !g_unichar_isalpha(wide) || is_greek(wide) || wide == U'µ' || wide == U'ʹ' ||
                       wide >= 0xFF00
                 : may_begin_sign(title, c))
            return true;
    }
    return false;
}

char *signs_spell(const char *title)
{
    static GOnce regex = G_ONCE_INIT;
    if (!may_have_signs(title))
        return NULL;
    bool keeps_greek = is_in_greek(title);
    return g_regex_replace_eval(g_once(&regex, compile_spellings, NULL), title, -1, 0, 0,
                                append_spelling, &keeps_greek, NULL);
}

bool signs_is_sign_word(const char *word)
{
    const char *code = text_after(word, UNNAMED);
    return (code && g_ascii_isdigit(*code)) ||
           word_list_has(SIGN_NAMES GREEK_NAMES, word, AS_SPELT);
}

/* Lists each sign with the last letter before it: " c sharp minor" gives " csharp". */
static GString *list_signs(const char *words)
{
    GString *list = g_string_new(NULL);
    FOR_EACH_TOKEN (word, words)
        if (signs_is_sign_word(word))
            g_string_append_printf(list, " %c%.*s", word - 1 > words ? word[-2] : ' ',
                                   (int)fold_token_length(word), word);
    return list;
}

bool signs_agree(const char *a, const char *b)
{
    g_autoptr(GString) of_a = list_signs(a);
    g_autoptr(GString) of_b = list_signs(b);
    return g_string_equal(of_a, of_b);
}
