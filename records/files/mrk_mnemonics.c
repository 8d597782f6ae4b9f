#include "records/files/mrk_mnemonics.h"

#include "base/text/text.h"

#include <string.h>

enum { ESCAPE = 0x1B, FIRST_ACCENT = 0xE0, LONGEST_NAME = 8 };

/* These are the Library of Congress's names, with their bytes in MARC-8. */
static const struct {
    const char *name;
    guchar byte;
} mnemonics[] = {
    {"dollar", '$'},   {"bsol", '\\'},     {"lcub", '{'},     {"rcub", '}'},    {"esc", ESCAPE},
    {"amp", '&'},      {"lt", '<'},        {"gt", '>'},       {"joiner", 0x8D}, {"nonjoin", 0x8E},
    {"Lstrok", 0xA1},  {"Ostrok", 0xA2},   {"Dstrok", 0xA3},  {"THORN", 0xA4},  {"AElig", 0xA5},
    {"OElig", 0xA6},   {"softsign", 0xA7}, {"mlprime", 0xA7}, {"middot", 0xA8}, {"flat", 0xA9},
    {"reg", 0xAA},     {"plusmn", 0xAB},   {"Ohorn", 0xAC},   {"Uhorn", 0xAD},  {"mlrhring", 0xAE},
    {"alif", 0xAE},    {"mllhring", 0xB0}, {"ayn", 0xB0},     {"lstrok", 0xB1}, {"ostrok", 0xB2},
    {"dstrok", 0xB3},  {"thorn", 0xB4},    {"aelig", 0xB5},   {"oelig", 0xB6},  {"hardsign", 0xB7},
    {"mlPrime", 0xB7}, {"inodot", 0xB8},   {"pound", 0xB9},   {"eth", 0xBA},    {"ohorn", 0xBC},
    {"uhorn", 0xBD},   {"deg", 0xC0},      {"scriptl", 0xC1}, {"phono", 0xC2},  {"copy", 0xC3},
    {"sharp", 0xC4},   {"iquest", 0xC5},   {"iexcl", 0xC6},   {"szlig", 0xC7},  {"eszett", 0xC7},
    {"euro", 0xC8},    {"hooka", 0xE0},    {"grave", 0xE1},   {"acute", 0xE2},  {"circ", 0xE3},
    {"tilde", 0xE4},   {"macr", 0xE5},     {"breve", 0xE6},   {"dot", 0xE7},    {"uml", 0xE8},
    {"diaer", 0xE8},   {"caron", 0xE9},    {"ring", 0xEA},    {"llig", 0xEB},   {"rlig", 0xEC},
    {"rcommaa", 0xED}, {"dblac", 0xEE},    {"candra", 0xEF},  {"cedil", 0xF0},  {"ogon", 0xF1},
    {"hookr", 0xF1},   {"dotb", 0xF2},     {"dbldotb", 0xF3}, {"ringb", 0xF4},  {"dblunder", 0xF5},
    {"under", 0xF6},   {"commab", 0xF7},   {"hookl", 0xF7},   {"rcedil", 0xF8}, {"breveb", 0xF9},
    {"ldbltil", 0xFA}, {"rdbltil", 0xFB},  {"commaa", 0xFE},
};

/* Returns 0 for an unknown name. */
static guchar byte_named(const char *name, bool declares_utf8)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mnemonics); i++)
        if (g_str_equal(name, mnemonics[i].name))
            return mnemonics[i].byte;
    if (declares_utf8 || strlen(name) != 2 || strspn(name, DIGITS "ABCDEF") != 2)
        return 0;
    guchar byte = g_ascii_strtoull(name, NULL, 16);
    return g_ascii_isprint(byte) ? 0 : byte;
}

/* `text` starts with a brace. Returns how many bytes the mnemonic has, or 0 if it is none. A letter
 * and an accent make one too, as in {eacute}. */
static size_t append_mnemonic(GString *out, const char *text, bool declares_utf8, bool *is_marc8)
{
    size_t length = strspn(text + 1, G_CSET_a_2_z G_CSET_A_2_Z DIGITS);
    if (length == 0 || length > LONGEST_NAME || text[length + 1] != '}')
        return 0;
    char name[LONGEST_NAME + 1] = "";
    memcpy(name, text + 1, length);
    guchar byte = byte_named(name, declares_utf8);
    guchar accent = byte ? 0 : byte_named(name + 1, true);
    if (byte)
        g_string_append_c(out, (char)byte);
    else if (accent >= FIRST_ACCENT)
        g_string_append_printf(out, "%c%c", accent, *name);
    else
        return 0;
    *is_marc8 |= !g_ascii_isprint(byte);
    return length + 2;
}

/* Returns whether the text has a name that stands for more than ASCII. With `as_marc8`, the text's
 * own characters beyond ASCII become references, so that the whole result is MARC-8. */
static bool expand(GString *out, const char *text, bool declares_utf8, bool as_marc8)
{
    bool is_marc8 = false;
    g_string_truncate(out, 0);
    while (*text) {
        size_t length = *text == '{' ? append_mnemonic(out, text, declares_utf8, &is_marc8) : 0;
        if (length > 0) {
            text += length;
        } else if (as_marc8 && (guchar)*text >= 0x80) {
            g_string_append_printf(out, "&#x%X;", g_utf8_get_char(text));
            text = g_utf8_next_char(text);
        } else {
            g_string_append_c(out, *text++);
        }
    }
    return is_marc8;
}

const char *mrk_mnemonics_resolve(arena *arena, const char *text, bool declares_utf8,
                                  charset_decoder *marc8)
{
    bool has_references = !declares_utf8 && strstr(text, "&#x");
    if ((!strchr(text, '{') && !has_references) || !text_is_utf8(text, strlen(text)))
        return text;
    g_autoptr(GString) out = g_string_new(NULL);
    if (!expand(out, text, declares_utf8, false) && !has_references)
        return arena_strdup(arena, out->str);

    expand(out, text, declares_utf8, true);
    marc8->has_references = true;
    unsigned repairs = 0;
    g_string_assign(out, charset_decode(marc8, arena, out->str, out->len, &repairs));
    /* An illegal character is counted as a repair when the finished record is read. */
    if (repairs > 0)
        g_string_replace(out, TEXT_REPLACEMENT, "\x1A", 0);
    return arena_strdup(arena, out->str);
}
