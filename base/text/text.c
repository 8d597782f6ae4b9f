#include "base/text/text.h"

#include "base/append.h"
#include "base/simd.h"

#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

/* No character before the combining marks changes under NFC. */
enum { FIRST_UNSTABLE = 0x300, NFC_MOST_GROWTH = 3 };

/* Putting a run of marks in order takes the square of its length. So, as in Unicode's Stream-Safe
 * Text Format (UAX #15), an invisible joiner ends each run that is longer than any language needs.
 */
enum { LONGEST_RUN_OF_MARKS = 30 };
#define COMBINING_GRAPHEME_JOINER "\u034F"

gint32 text_next(const char **cursor, const char *end)
{
    const uint8_t *bytes = (const uint8_t *)*cursor;
    int32_t length = (int32_t)MIN(end - *cursor, U8_MAX_LENGTH);
    int32_t used = 0;
    UChar32 c;
    U8_NEXT(bytes, used, length, c);
    *cursor += used;
    return c;
}

static char *compose(arena *arena, const GString *text)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = (int32_t)text->len;
    int32_t capacity = length * NFC_MOST_GROWTH + 1;
    g_autofree UChar *wide = g_new(UChar, length + 1);
    g_autofree UChar *composed = g_new(UChar, capacity);

    u_strFromUTF8(wide, length + 1, &length, text->str, length, &status);
    const UNormalizer2 *nfc = unorm2_getNFCInstance(&status);
    length = unorm2_normalize(nfc, wide, length, composed, capacity, &status);
    if (U_FAILURE(status))
        g_error("ICU cannot normalise text: %s", u_errorName(status));
    return arena_take(arena, g_utf16_to_utf8(composed, length, NULL, NULL, NULL));
}

bool text_is_utf8(const char *bytes, size_t length)
{
    for (const char *end = bytes + length; bytes < end;) {
        bytes = (guchar)*bytes < 0x80 ? simd_find(bytes, end, simd_not_ascii) : bytes;
        if (bytes < end && text_next(&bytes, end) <= 0)
            return false;
    }
    return true;
}

/* The half-width voicing marks of Japanese become combining ones under NFKC. */
static bool is_reordered(gint32 c)
{
    return u_getIntPropertyValue(c, UCHAR_LEAD_CANONICAL_COMBINING_CLASS) || c == 0xFF9E ||
           c == 0xFF9F;
}

/* These are Latin, the usual Cyrillic letters, and Chinese with its punctuation. None is a mark,
 * and NFC changes none unless a mark follows it. */
static bool is_plainly_clean(gint32 c)
{
    return (c >= 0x80 && c < FIRST_UNSTABLE) || (c >= 0x4E00 && c <= 0x9FFF) ||
           (c >= 0x400 && c <= 0x45F) || (c >= 0x2010 && c <= 0x2027) ||
           (c >= 0x3000 && c <= 0x301F) || (c >= 0xFF01 && c <= 0xFF5E);
}

bool text_is_plainly_clean(const char *bytes, size_t length)
{
    for (const char *end = bytes + length; bytes < end;) {
        bytes = (guchar)*bytes < 0x80 ? simd_find(bytes, end, simd_not_printable) : bytes;
        if (bytes < end && !is_plainly_clean(text_next(&bytes, end)))
            return false;
    }
    return true;
}

char *text_clean(arena *arena, const char *bytes, size_t length, unsigned *repairs)
{
    if (text_is_plainly_clean(bytes, length))
        return arena_strndup(arena, bytes, length);

    g_autoptr(GString) text = g_string_sized_new(length);
    bool stable = true;
    int marks = 0;
    for (const char *end = bytes + length; bytes < end;) {
        const char *start = bytes;
        gint32 c = text_next(&bytes, end);
        marks = c >= FIRST_UNSTABLE && is_reordered(c) ? marks + 1 : 0;
        if (marks > LONGEST_RUN_OF_MARKS) {
            g_string_append(text, COMBINING_GRAPHEME_JOINER);
            marks = 1;
        }
        if (text_is_legal(c)) {
            append_bytes(text, start, bytes - start);
            stable &= c < FIRST_UNSTABLE || u_hasBinaryProperty(c, UCHAR_NFC_INERT);
        } else {
            g_string_append(text, TEXT_REPLACEMENT);
            ++*repairs;
        }
    }
    return stable ? arena_strdup(arena, text->str) : compose(arena, text);
}

char *text_repair(arena *arena, const char *text, unsigned *repairs)
{
    unsigned uncounted = 0;
    return text ? text_clean(arena, text, strlen(text), repairs ? repairs : &uncounted) : NULL;
}

char *text_tidy(arena *arena, const char *text, unsigned *repairs)
{
    return text ? text_squeeze(arena, text_repair(arena, text, repairs)) : NULL;
}

size_t text_cut(const char *text, size_t length, size_t most)
{
    return length > most ? (size_t)(g_utf8_find_prev_char(text, text + most + 1) - text) : length;
}

char *text_one_line(const char *text)
{
    GString *line = g_string_new(NULL);
    for (const char *end = text + strlen(text); text < end;) {
        gint32 c = text_next(&text, end);
        if (c < 0)
            g_string_append(line, TEXT_REPLACEMENT);
        else
            g_string_append_unichar(line, g_unichar_iscntrl(c) ? ' ' : c);
    }
    return g_string_free(line, false);
}

static bool is_non_filing_mark(const char *text)
{
    return text[0] == '\xC2' && text[1] && strchr("\x88\x89\x98\x9C", text[1]);
}

static bool is_squeezed(const char *text, const char *end)
{
    return text < end && *text != ' ' && end[-1] != ' ' &&
           simd_find(text, end, simd_not_printable) == end && !simd_has_twice(text, end, ' ');
}

size_t text_squeeze_into(char *out, const char *text)
{
    const char *end = text + strlen(text);
    if (is_squeezed(text, end)) {
        memmove(out, text, end - text + 1);
        return end - text;
    }
    size_t length = 0;
    bool after_space = true;
    for (; *text; text++) {
        if (G_UNLIKELY(*text == '\xC2') && is_non_filing_mark(text)) {
            text++;
            continue;
        }
        bool is_space = g_ascii_isspace(*text);
        out[length] = is_space ? ' ' : *text;
        length += !(is_space & after_space);
        after_space = is_space;
    }
    length -= length > 0 && after_space;
    out[length] = '\0';
    return length;
}

char *text_squeeze(arena *arena, const char *text)
{
    char *copy = arena_reserve(arena, strlen(text) + 1);
    text_squeeze_into(copy, text);
    return copy;
}

/* `text` starts with "<<". Returns the ">>" that closes a few words, or NULL. Chinese is often
 * typed with these signs for the quotes around a title, and has no articles. */
static const char *closing_angle_mark(const char *text)
{
    enum { LONGEST_MARKED = 40, FIRST_BYTE_OF_CJK = 0xE3 };
    if (text[2] == ' ' || text[2] == '<' || text[2] == '>')
        return NULL;
    for (const char *c = text + 2; *c && c < text + LONGEST_MARKED; c++) {
        if ((guchar)*c >= FIRST_BYTE_OF_CJK || *c == '<')
            return NULL;
        if (*c == '>')
            return c[1] == '>' ? c : NULL;
    }
    return NULL;
}

size_t text_drop_angle_marks(char *text)
{
    char *out = text;
    for (const char *c = text; *c;) {
        bool may_open = c[0] == '<' && c[1] == '<' && (out == text || !g_ascii_isalnum(out[-1]));
        const char *closing = may_open ? closing_angle_mark(c) : NULL;
        if (!closing) {
            *out++ = *c++;
            continue;
        }
        for (c += 2; c < closing;)
            *out++ = *c++;
        c += 2 + (out[-1] == ' ' && closing[2] == ' ');
    }
    *out = '\0';
    return out - text;
}

const char *text_skip_non_filing(const char *text)
{
    static const char *const marks[][2] = {{"\xC2\x98", "\xC2\x9C"}, {"\xC2\x88", "\xC2\x89"}};
    const char *closing = text[0] == '<' && text[1] == '<' ? closing_angle_mark(text) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(marks) && !closing && is_non_filing_mark(text); i++)
        closing = g_str_has_prefix(text, marks[i][0]) ? strstr(text, marks[i][1]) : NULL;
    return closing && closing[2] ? closing + 2 : text;
}

char *text_resolve_references(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        const char *number = *text == '&' ? text_after(text, "&#") : NULL;
        bool is_hex = number && g_ascii_tolower(*number) == 'x';
        char *after = NULL;
        guint64 c = number && g_ascii_isxdigit(number[is_hex])
                        ? g_ascii_strtoull(number + is_hex, &after, is_hex ? 16 : 10)
                        : 0;
        if (c > 0 && *after == ';' && c <= G_MAXINT32 && g_unichar_validate(c)) {
            g_string_append_unichar(out, c);
            text = after + 1;
        } else {
            g_string_append_c(out, *text);
            text += g_str_has_prefix(text, "&amp;") ? strlen("&amp;") : 1;
        }
    }
    return g_string_free(out, false);
}

bool text_to_count(const char *text, size_t *count)
{
    if (!*text || text[strspn(text, DIGITS)])
        return false;
    guint64 value = g_ascii_strtoull(text, NULL, 10);
    *count = MIN(value, SIZE_MAX / 4);
    return true;
}

bool text_to_flag(const char *text, bool *flag)
{
    *flag = text_is_one_of(text, "true yes on 1");
    return *flag || text_is_one_of(text, "false no off 0");
}

static inline char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

bool text_is_one_of(const char *text, const char *words)
{
    for (; *words; words++) {
        const char *rest = text;
        for (; *words != ' ' && *words && lower(*words) == lower(*rest); words++)
            rest++;
        if (!*rest && (*words == ' ' || !*words))
            return true;
        while (*words != ' ')
            if (!*words++)
                return false;
    }
    return false;
}

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (lower(*text) != lower(*prefix))
            return NULL;
    return text;
}

const char *text_skip_prefix(const char *text, const char *prefix)
{
    const char *rest = text_after(text, prefix);
    return rest ? rest : text;
}

char *text_without(arena *arena, const char *text, const char *characters)
{
    char *copy = arena_reserve(arena, strlen(text) + 1);
    for (char *out = copy; (*out = *text); text++)
        out += !strchr(characters, *text);
    return copy;
}

void text_append_item(GString *list, const char *separator, const char *item)
{
    g_string_append(list, list->len > 0 ? separator : "");
    g_string_append(list, item);
}

bool text_is_web_address(const char *text)
{
    const char *host = text_after(text, text_after(text, "https") ? "https://" : "http://");
    return host && *host && !strchr("/\\ ", *host);
}

const char *text_find(arena *arena, const char *expression, const char *text)
{
    g_autoptr(GRegex) regex =
        text ? g_regex_new(expression, G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    return regex && g_regex_match(regex, text, 0, &match)
               ? arena_take(arena, g_match_info_fetch(match, 1))
               : NULL;
}

bool text_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}
