#include "base/text/fold.h"

#include "base/append.h"
#include "base/simd.h"
#include "base/text/han.h"

#include <unicode/uchar.h>
#include <unicode/ustring.h>
#include <unicode/utrans.h>

static const UChar rules[] = u"::NFKD;"
                             "::[[:Mn:]&[[:Inherited:][:Hebrew:]]] Remove;"
                             "::[ʹʺʻʼ] Remove;"
                             "::Latin-ASCII;"
                             "::Hant-Hans;"
                             "::NFC;";

/* Transliteration is slow, and has rules that look at the neighbours, under which a word could
 * fold one way in a title and another in a query. So each character is folded alone, once. */
static char *folded_characters[UCHAR_MAX_VALUE + 1];
static UTransliterator *transliterator;
static GMutex transliterator_lock;

static bool is_letter(gunichar c)
{
    return (U_GET_GC_MASK((UChar32)c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
}

static bool is_unspaced(gunichar c)
{
    switch (u_getIntPropertyValue((UChar32)c, UCHAR_LINE_BREAK)) {
    case U_LB_IDEOGRAPHIC:
    case U_LB_CONDITIONAL_JAPANESE_STARTER:
    case U_LB_NONSTARTER:
    case U_LB_COMPLEX_CONTEXT:
    case U_LB_H2:
    case U_LB_H3:
        return is_letter(c);
    default:
        return false;
    }
}

static char *transliterate(gunichar c)
{
    UErrorCode status = U_ZERO_ERROR;
    if (!transliterator)
        transliterator = utrans_openU(u"fold", -1, UTRANS_FORWARD, rules, -1, NULL, &status);

    UChar wide[64];
    UChar32 character = (UChar32)c;
    int32_t length = 0;
    u_strFromUTF32(wide, G_N_ELEMENTS(wide), &length, &character, 1, &status);
    int32_t limit = length;
    utrans_transUChars(transliterator, wide, &length, G_N_ELEMENTS(wide), 0, &limit, &status);
    if (U_FAILURE(status))
        g_error("ICU cannot fold text: %s", u_errorName(status));

    g_autofree char *plain = g_utf16_to_utf8(wide, length, NULL, NULL, NULL);
    return g_utf8_casefold(plain, -1);
}

/* ICU and OpenCC each know some forms that the other does not. One may give what the other changes
 * further, so they take turns until neither has more to do. */
static char *simplify(gunichar c)
{
    enum { MOST_TURNS = 4 };
    char *plain = transliterate(c);
    for (int turn = 0; turn < MOST_TURNS && g_utf8_strlen(plain, -1) == 1; turn++) {
        c = g_utf8_get_char(plain);
        if (han_simplified(c) == c)
            break;
        g_free(plain);
        plain = transliterate(han_simplified(c));
    }
    return plain;
}

/* What the character adds to a token, with a space wherever a token ends. */
static char *fold_character(gunichar c)
{
    if (!is_letter(c)) {
        bool invisible = u_charType((UChar32)c) == U_FORMAT_CHAR || g_unichar_iscntrl(c);
        return g_strdup(invisible ? "" : " ");
    }
    g_autofree char *plain = simplify(c);
    GString *folded = g_string_new(NULL);
    for (const char *p = plain; *p; p = g_utf8_next_char(p)) {
        gunichar part = g_utf8_get_char(p);
        const char *edge = is_unspaced(part) ? " " : "";
        g_string_append(folded, edge);
        g_string_append_unichar(folded, is_letter(part) ? part : ' ');
        g_string_append(folded, edge);
    }
    return g_string_free(folded, false);
}

static const char *look_up(gunichar c)
{
    const char *folded = g_atomic_pointer_get(&folded_characters[c]);
    if (folded)
        return folded;

    g_mutex_lock(&transliterator_lock);
    if (!folded_characters[c])
        g_atomic_pointer_set(&folded_characters[c], fold_character(c));
    folded = folded_characters[c];
    g_mutex_unlock(&transliterator_lock);
    return folded;
}

void fold_load_tables(void)
{
    look_up(U'ž');
}

/* Appends a byte, with a space before it if it starts a token. A space only ends the token. This
 * has no branches, since the processor cannot predict where words end. */
static inline char *append_folded_byte(char *out, char byte, bool *in_token)
{
    bool is_part = byte != ' ';
    *out = ' ';
    out += is_part & !*in_token;
    *out = byte;
    *in_token = is_part;
    return out + is_part;
}

static const char folded_ascii[] = " " MASKS ELISION_TOKEN "                            "
                                   "                0123456789      "
                                   " abcdefghijklmnopqrstuvwxyz     "
                                   " abcdefghijklmnopqrstuvwxyz     ";
G_STATIC_ASSERT(sizeof folded_ascii == 0x80 + 1);

static inline simd_block is_not_plain(simd_block bytes)
{
    return simd_not_printable(bytes) | (bytes == '+') | (bytes == '#');
}

/* Folds printable ASCII a block at a time. Returns false, and appends nothing, for other text. */
static bool fold_plain(GString *out, const char *text, size_t length)
{
    char *start = append_begin(out, 1 + length + 2 * (size_t)SIMD_SIZE);
    char *next = start + 1;
    *start = ' ';
    unsigned spaces = 1U << (SIMD_SIZE - 1);
    for (size_t size; (size = MIN(length, SIMD_SIZE)); text += size, length -= size) {
        simd_block bytes = simd_load(text, length);
        unsigned used = (1U << size) - 1;
        if (simd_bits(is_not_plain(bytes)) & used) {
            *start = '\0';
            return false;
        }
        simd_block small = bytes | ' ';
        simd_block stays = ((small >= 'a') & (small <= 'z')) | ((bytes >= '0') & (bytes <= '9'));
        unsigned before = spaces >> (SIMD_SIZE - 1);
        spaces = ~simd_bits(stays) & used;
        next = simd_copy_without(next, (small & stays) | (~stays & ' '), size,
                                 spaces & (spaces << 1 | before));
    }
    append_end(out, next - (next[-1] == ' '));
    return true;
}

static const struct {
    const char *written;
    const char *folded;
} signs[] = {{"++", "++"}, {"＋＋", "++"}, {"+", "+"}, {"＋", "+"},
             {"#", "#"},   {"＃", "#"},    {"♯", "#"}, {"♭", "♭"}};

/* `*text` comes right after a token of one letter. If it starts with a sign that ends the word,
 * this appends the sign, and moves past it. So "a+b" has none, but "C++11" has. */
static bool take_sign(GString *out, const char **text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (!g_str_has_prefix(*text, signs[i].written))
            continue;
        const char *rest = *text + strlen(signs[i].written);
        if (g_ascii_isalnum(*rest) && !g_str_equal(signs[i].folded, "++"))
            return false;
        append_text(out, signs[i].folded);
        *text = rest;
        return true;
    }
    return false;
}

void fold_append(GString *out, const char *text)
{
    const char *end = text + strlen(text);
    if (fold_plain(out, text, end - text))
        return;
    bool in_token = false;
    char *next = append_begin(out, end - text + 2);
    while (text < end) {
        if ((guchar)*text < 0x80 && *text != '+' && *text != '#') {
            next = append_folded_byte(next, folded_ascii[(guchar)*text++], &in_token);
            continue;
        }
        append_end(out, next);
        const char *folded = " ";
        if (!in_token || next[-2] != ' ' || !g_ascii_isalpha(next[-1]) || !take_sign(out, &text)) {
            folded = look_up(g_utf8_get_char(text));
            text = g_utf8_next_char(text);
        }
        next = append_begin(out, strlen(folded) + end - text + 2);
        while (*folded)
            next = append_folded_byte(next, *folded++, &in_token);
    }
    append_end(out, next);
}

char *fold(const char *text)
{
    GString *out = g_string_sized_new(strlen(text) + 3 * (size_t)SIMD_SIZE);
    fold_append(out, text);
    return g_string_free(out, false);
}

bool fold_has_tokens(const char *text)
{
    g_autofree char *tokens = fold(text);
    return *tokens;
}

USet *fold_changed_characters(void)
{
    UErrorCode status = U_ZERO_ERROR;
    USet *changed = uset_openPattern(u"[[[:^dt=none:][:Changes_When_NFKC_Casefolded:][:Latin:][:"
                                     u"Cased:][:N:]]&[[:L:][:M:][:N:]]]",
                                     -1, &status);
    UTransliterator *table = utrans_openU(u"Hant-Hans", -1, UTRANS_FORWARD, NULL, 0, NULL, &status);
    USet *traditional = utrans_getSourceSet(table, true, NULL, &status);
    if (U_FAILURE(status))
        g_error("ICU cannot fold text: %s", u_errorName(status));
    uset_addAll(changed, traditional);
    uset_close(traditional);
    utrans_close(table);
    g_autofree char *han = han_changed_characters();
    for (const char *c = han; *c; c = g_utf8_next_char(c))
        uset_add(changed, (UChar32)g_utf8_get_char(c));
    uset_removeAllStrings(changed);
    uset_removeRange(changed, 0, 'A' - 1);
    /* Hangul syllables are taken apart and put together again, and so do not change. */
    uset_removeRange(changed, 0xAC00, 0xD7A3);
    return changed;
}

bool fold_has_unspaced(const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        if ((guchar)*text >= 0x80 && is_unspaced(g_utf8_get_char(text)))
            return true;
    return false;
}
