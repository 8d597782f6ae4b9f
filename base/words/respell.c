#include "base/words/respell.h"

#include "base/append.h"
#include "base/simd.h"
#include "base/text/fold.h"
#include "base/text/text.h"

/* About this many bytes are kept on each side of a change, for phrases to be found in. */
enum { CONTEXT = 48 };

static const struct {
    const char *word;
    const char *languages;
} and_words[] = {
    {"and", "eng"},        {"a", "cze slo"},         {"und", "ger"}, {"et", "fre lat"},
    {"y", "spa"},          {"e", "ita por"},         {"en", "dut"},  {"och", "swe"},
    {"og", "dan nor nob"}, {"i", "pol cat hrv srp"}, {"és", "hun"},  {"и", "rus bul"},
};

const char *respell_and_word(const char *language)
{
    for (size_t i = 0; language && i < G_N_ELEMENTS(and_words); i++)
        if (text_is_one_of(language, and_words[i].languages))
            return and_words[i].word;
    return and_words[0].word;
}

static bool fits_word(const char *pattern, const char *word)
{
    g_autofree char *folded = fold(word);
    return g_pattern_match_simple(pattern, folded + 1);
}

bool respell_may_give(const char *token)
{
    g_autofree char *pattern = g_strdup(token);
    g_strdelimit(g_strdelimit(pattern, (char[]){MASK_ANY, '\0'}, '*'), MASKS, '?');
    for (size_t i = 0; i < G_N_ELEMENTS(and_words); i++)
        if (fits_word(pattern, and_words[i].word))
            return true;
    return false;
}

/* A mask counts as a letter. */
static bool is_letter(const char *at)
{
    return text_is_letter(at) || *at == MASK_ANY || *at == MASK_ONE;
}

/* Returns the character before `at`, or a space at the start of the text. */
static const char *before(const char *text, const char *at)
{
    return at > text ? g_utf8_prev_char(at) : " ";
}

static bool is_in_word(const char *at)
{
    return is_letter(at) || g_ascii_isdigit(*at);
}

/* Whether the full stop is between two initials, as in "U.S" and "J. R.", and unlike in "Plan B. A
 * story". */
static bool is_between_initials(const char *text, const char *stop)
{
    const char *first = before(text, stop);
    const char *second = stop + 1 + (stop[1] == ' ');
    if (!is_letter(first) || !is_letter(second) || is_in_word(before(text, first)))
        return false;
    const char *after = g_utf8_next_char(second);
    return stop[1] == ' ' ? *after == '.' || !*after : !is_in_word(after);
}

static const char *write_out_umlaut(gunichar c)
{
    switch (g_unichar_tolower(c)) {
    case U'ä':
        return "ae";
    case U'ö':
    case U'ø':
        return "oe";
    case U'ü':
        return "ue";
    case U'å':
        return "aa";
    default:
        return NULL;
    }
}

/* Returns what takes the place of the text from `at` to `*end`, or NULL if that stays. `*end`
 * starts after the character at `at`. */
static const char *replacement(const char *text, const char *at, const char **end, respelling how)
{
    gunichar c = g_utf8_get_char(at);
    switch (c) {
    case '\'':
    case U'’':
    case U'‘':
    case U'´':
    case '`':
    case '-':
    case U'‐':
    case U'‑':
        return is_in_word(before(text, at)) && is_letter(*end) ? "" : NULL;
    case '.':
        if (!is_between_initials(text, at))
            return NULL;
        *end += **end == ' ';
        return "";
    case '&':
        return how.and_word;
    default:
        return how.writes_out_umlauts && c >= U'Ä' && c <= U'ü' ? write_out_umlaut(c) : NULL;
    }
}

static bool starts_number_in_word(const char *text, const char *at)
{
    return g_ascii_isdigit(*at) && at > text && g_ascii_isalpha(at[-1]);
}

static simd_block may_change(simd_block bytes)
{
    return (bytes < 0) | ((bytes >= '0') & (bytes <= '9')) | (bytes == '&') | (bytes == '\'') |
           (bytes == '-') | (bytes == '.') | (bytes == '`');
}

/* Skips what is never changed. That includes a number that follows no letter, and the full stop
 * that ends most texts. */
G_ALWAYS_INLINE static inline const char *skip_plain(const char *text, const char *at,
                                                     const char *last)
{
    while (g_ascii_isdigit(*(at = simd_find(at, last, may_change))) &&
           !starts_number_in_word(text, at))
        while (g_ascii_isdigit(*at))
            at++;
    return at + (*at == '.' && at + 1 == last);
}

bool respell_changes(const char *text)
{
    const respelling fullest = {.and_word = "and", .writes_out_umlauts = true};
    const char *last = text + strlen(text);
    for (const char *at = text, *end; (at = skip_plain(text, at, last)) < last; at = end) {
        end = g_utf8_next_char(at);
        if (g_ascii_isdigit(*at) || replacement(text, at, &end, fullest))
            return true;
    }
    return false;
}

/* Appends text that has no change. The first and last words stay, so that an anchor is not misled.
 */
static void append_unchanged(GString *out, const char *start, const char *end, bool shortens)
{
    const char *from = shortens && end - start > (gssize)3 * CONTEXT
                           ? memchr(start + CONTEXT, ' ', end - start - CONTEXT)
                           : NULL;
    const char *to = from ? memrchr(start, ' ', end - start - CONTEXT) : NULL;
    if (to && to > from) {
        append_bytes(out, start, from + 1 - start);
        g_string_append_c(out, ELISION);
        start = to;
    }
    append_bytes(out, start, end - start);
}

const char *respell(GString *out, const char *text, respelling how)
{
    append_restart(out);
    const char *copied = text;
    const char *last = text + strlen(text);
    for (const char *at = text, *end; (at = skip_plain(text, at, last)) < last; at = end) {
        end = g_utf8_next_char(at);
        bool is_divided = g_ascii_isdigit(*at);
        const char *other = is_divided ? " " : replacement(text, at, &end, how);
        if (!other)
            continue;
        append_unchanged(out, copied, at, how.shortens);
        if (*at == '&')
            g_string_append_printf(out, " %s ", other);
        else
            append_text(out, other);
        copied = is_divided ? at : end;
    }
    append_unchanged(out, copied, last, how.shortens);
    return out->str;
}
