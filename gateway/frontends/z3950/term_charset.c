#include "gateway/frontends/z3950/term_charset.h"

#include "base/text/text.h"
#include "records/marc/charset.h"
#include "records/marc/marc8.h"

#include <yaz/diagbib1.h>
#include <yaz/matchstr.h>

#define UTF8 "UTF-8"
#define MARC8 "MARC-8"
#define LATIN1 "ISO-8859-1"
#define GBK "GBK"

enum { ESCAPE = 0x1B };

static const char *const negotiable[] = {
    UTF8,          MARC8,          LATIN1,         "ISO-8859-2",   "ISO-8859-5",
    "ISO-8859-15", "windows-1250", "windows-1251", "windows-1252", "GB2312",
    GBK,           "GB18030",      "Big5"};

/* MARC-8 read as Latin-1 has a letter too many, and so finds nothing. Latin-1 read as MARC-8 loses
 * one, and might find another word. So Latin-1 goes first. */
static const char *const guesses[] = {LATIN1, MARC8, GBK};

const char *term_charset_find(const char *label)
{
    for (size_t i = 0; i < G_N_ELEMENTS(negotiable); i++)
        if (yaz_matchstr(label, negotiable[i]) == 0)
            return negotiable[i];
    return NULL;
}

/* Whether the bytes beyond ASCII are pairs as in GB 2312, and none is joined to a Latin letter. */
static bool looks_chinese(const char *bytes, size_t length)
{
    const guchar *text = (const guchar *)bytes;
    size_t pairs = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] < 0x80)
            continue;
        if (i + 1 == length || text[i] < 0xA1 || text[i + 1] < 0xA1 ||
            (i > 0 && g_ascii_isalpha(text[i - 1])) ||
            (i + 2 < length && g_ascii_isalpha(text[i + 2])))
            return false;
        i++;
        pairs++;
    }
    return pairs > 0;
}

/* Gives NULL if the bytes are not valid in that set. */
static const char *convert(arena *arena, const char *bytes, size_t length, const char *name)
{
    if (text_after(name, "GB"))
        return arena_take(arena,
                          g_convert(bytes, (gssize)length, UTF8, "GB18030", NULL, NULL, NULL));
    /* Programs on Windows say Latin-1, and use its further letters and quotation marks. */
    name = g_str_equal(name, LATIN1) ? "windows-1252" : name;
    g_auto(charset_decoder) decoder = charset_decoder_for(bytes, length, name, false);
    unsigned repairs = 0;
    const char *text = charset_decode(&decoder, arena, bytes, length, &repairs);
    return repairs == 0 ? text : NULL;
}

static const char *guess(term_charset *self, arena *arena, const char *bytes, size_t length)
{
    self->used = guesses[self->guess];
    bool may_fit = g_str_equal(self->used, GBK) || !looks_chinese(bytes, length);
    const char *text = may_fit ? convert(arena, bytes, length, self->used) : NULL;
    self->has_guessed = true;
    self->guess_has_failed |= !text;
    return text;
}

const char *term_charset_decode(term_charset *charset, arena *arena, const char *bytes,
                                size_t length, diag **problem)
{
    const char *known = charset->negotiated ? charset->negotiated : charset->configured;
    /* Some short Chinese words in GBK happen to be valid UTF-8 too. */
    bool is_chinese =
        charset->negotiated && text_after(known, "GB") && looks_chinese(bytes, length);
    bool has_escape = memchr(bytes, ESCAPE, length);
    if (!is_chinese && !has_escape && text_is_utf8(bytes, length))
        return arena_strndup(arena, bytes, length);

    charset->used = has_escape && !charset->negotiated ? MARC8 : known;
    const char *text = charset->used ? convert(arena, bytes, length, charset->used)
                                     : guess(charset, arena, bytes, length);
    if (!text)
        diag_set_bib1(problem, YAZ_BIB1_MALFORMED_SEARCH_TERM, NULL, "a term is not valid in %s",
                      charset->used);
    return text;
}

bool term_charset_guess_again(term_charset *charset, diag **problem)
{
    g_clear_pointer(problem, diag_free);
    charset->guess_has_failed = false;
    charset->used = NULL;
    return ++charset->guess < G_N_ELEMENTS(guesses) ||
           diag_fail_bib1(problem, YAZ_BIB1_MALFORMED_SEARCH_TERM, NULL,
                          "a term is not in UTF-8, and finds nothing as Latin-1, MARC-8 or GBK; "
                          "send UTF-8, negotiate a character set, or have z3950-term-charset set");
}

const char *term_charset_decode_name(const term_charset *charset, arena *arena, const char *name)
{
    term_charset trial = {.negotiated = charset->negotiated, .configured = charset->configured};
    g_autoptr(diag) problem = NULL;
    do {
        const char *text = term_charset_decode(&trial, arena, name, strlen(name), &problem);
        if (text)
            return text;
    } while (trial.guess_has_failed && term_charset_guess_again(&trial, &problem));
    return text_repair(arena, name, NULL);
}

const char *term_charset_encode(void *charset, ODR odr, const char *text)
{
    const term_charset *self = charset;
    const char *name = self->negotiated ? self->negotiated : self->used;
    if (!name || g_str_equal(name, UTF8) || g_str_is_ascii(text))
        return odr_strdup(odr, text);
    g_autoptr(arena) scratch = arena_new();
    const char *clean = text_repair(scratch, text, NULL);
    const char *encoded = yaz_matchstr(name, MARC8) == 0
                              ? marc8_from_text(scratch, clean)
                              : arena_take(scratch, g_convert_with_fallback(clean, -1, name, UTF8,
                                                                            "?", NULL, NULL, NULL));
    return odr_strdup(odr, encoded ? encoded : clean);
}
