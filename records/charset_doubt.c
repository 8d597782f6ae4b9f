#include "records/charset_doubt.h"

#include "base/text/text.h"
#include "records/marc/iso2709.h"

#include <string.h>

#define ESCAPE '\x1B'

#define VOWEL "[aeiouyAEIOUYáéíóúýāēīōūĀĒĪŌŪ]"
#define CONSONANT "(?i:[b-df-hj-np-tv-xz])"

/* Even a catalogue that is in MARC-8 has some typing errors, and a few records in other
 * charsets. */
enum { RIGHT_FOR_EACH_DOUBT = 2, RIGHT_FOR_EACH_WRONG = 4, RECORDS_FOR_EACH_WRONG = 25 };

/* With this many garbled places in one record, there is no longer too little to tell. */
enum { MANY_GARBLED = 10 };

typedef enum { PLAUSIBLE, INCONCLUSIVE, GARBLED } plausibility;

/* These patterns sort the characters of a decoded text that are not ASCII. At each place the first
 * pattern that matches is taken. None may have a group that captures.
 *
 * MARC-8 puts an accent before its letter, and its accents have the codes of Latin-1's accented
 * vowels. So such a vowel is lost, and puts an accent on the next letter: "sér" becomes "sř". That
 * mostly gives an accented consonant after another consonant, which few languages have. */
/* clang-format off */
static const struct {
    plausibility rating;
    const char *pattern;
} patterns[] = {
    /* A capital or a sign stands inside a word, as in "GarcŁa" or "ksi£zka". */
    {GARBLED,      "(?<=\\p{Ll})(?![A-Z])\\p{Lu}"},
    {GARBLED,      "(?<=\\pL)(?![A-Z])\\p{Lu}(?=[a-z]{2})(?<!\\b[A-Z][ŠŽČ])"},
    {GARBLED,      "(?<=\\pL)[£©℗°±®·€¿¡Þþ](?=\\pL)(?<!l·)"},

    /* These are the marks of ALA-LC romanisation, as in "t͡sarʹ", "Muḥammad" and "ʻAlī". */
    {PLAUSIBLE,    "(?i:t\u0361s|i\u0361[aeou]|z\u0361h|n\u0360g|[a-z]ʹ)"},
    {PLAUSIBLE,    "(?i:[kgszc]\u0332h\u0332|[lr]\u0325\u0304?|[mn]\u0310|[ḥṭṣḍẓṃṇṛḷḳṿ])"},
    {PLAUSIBLE,    "(?<=" VOWEL "|\\pM)(?i:[dhlnrstz]\u0332|[ṅṁ])|\\b[A-Z][\u0332\u0324]"},
    {PLAUSIBLE,    "(?<![^a-zA-Zā -])[ʻʼ](?=[a-zA-Zāī])"},
    {INCONCLUSIVE, "(?<=" VOWEL "|\\pM)(?i:[hlstz][\u0324\u0333]|[dlt]\u0315)|\\b[lnrstz]\u0332"},

    /* This is ordinary spelling, as in "café", "España", "Łukasz", "Søren" and "©1999". */
    {PLAUSIBLE,    "(?i:[áéíóúýàèìòùâêîûäëïöüÿāēīōūăĕĭŏŭãõåůőűėơưạ-ỹ]|ô(?=\\pL))"},
    {PLAUSIBLE,    "(?<=" VOWEL ")[ñńćśźğż]|(?i:[çşžșț])"},
    {PLAUSIBLE,    "(?<!\\pL)[ÑĆŚŹČŠŘŻŁÆŒ](?=[a-zA-Záéíóú])"},
    {PLAUSIBLE,    "(?<=[a-zA-Z])(?:[øłß]|[æœ](?![ao]))|\\b[æœ](?=[a-z]{3})"},
    {PLAUSIBLE,    "[£©℗] ?[A-Z]?\\d|\\d[°ʹʺ]|\\b[A-G][♭♯]|[a-z]{2}®|[¿¡] ?[A-Z]|[«»]|(?<=[nN\\d]) \u030A"},
    /* MARC may put these marks around an article that is not filed. */
    {PLAUSIBLE,    "[\\x{98}\\x{9C}](?=[A-Z]|(?<=[ '].)\\w)"},
    /* Runs of Chinese or Cyrillic come from a charset that UNIMARC declares. */
    {PLAUSIBLE,    "\\p{Han}{2,}|[а-я]{3,}"},

    /* Cataloguers put an accent one letter late, as in "Peŕez", or take one that looks similar. */
    {INCONCLUSIVE, "(?<=" VOWEL ")(?:[a-z ][\u0301\u0304\u0306]|[ḿṕŕẃḱǵḡǐ])|[cC][\u031C\u0326]"},
    {INCONCLUSIVE, "\u0361(?=\\pL)|[\u0323\u0325\u0310]"},

    /* These come from undefined codes, or are pieces for drawing boxes. */
    {GARBLED,      "[\\x{FFFD}\\p{Co}\\x{2500}-\\x{259F}]"},
    {GARBLED,      "(?<=[a-zA-Z])[\\x{200C}\\x{200D}](?=[a-z])"},
    /* The accent does not fit its letter ("q̈"), or does so only in a rare alphabet ("ŝ"). */
    {GARBLED,      "\\pM"},
    {GARBLED,      "[ǹẁỳḿṕŕẃḱǵĉĝĥĵŝŵẑḧẅẍẗṽḡǩȟǰǧǎǐǒǔȧȯǫḻṉṟṯḇḏḵ]"},
    /* No language has these letters after those, as in "misřables" and "gňřal" (général). */
    {GARBLED,      "(?<=" CONSONANT ")(?:(?<![szr])[ďťň]|ñ)|[ďťň][ei]|(?<=\\b(?i:[djlnr]))[čš]"},
    {GARBLED,      "(?<=(?i:[cjlnrsx])|tt)ř|(?<=(?i:[cghjklrsxz]))ě|(?<=(?i:[cdlnrt]))ľ"},
    /* Latin-1's ña, ñe and ão come out like this: "España" as "Espaą" and "São Paulo" as
     * "Sô Paulo". */
    {GARBLED,      "(?<=[aeouAEOU])(?:[ąęô]|æ[ao])|(?<=\\bS)ô(?= [A-Z])"},
};
/* clang-format on */

typedef struct {
    size_t plausible;
    size_t garbled;
    /* The garbled places in notes that have `stray_accent`. `garbled` omits them. */
    size_t strays;
    gunichar stray_accent;   /* The accent of the first garbled place in a note. */
    const char *first_tag;   /* The tag of the first field that is not ASCII, or NULL. */
    const char *garbled_tag; /* The tag of the first field that is garbled, or NULL. */
} spelling_counts;

static void *compile_patterns(void *unused)
{
    (void)unused;
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        g_string_append_printf(all, "%s(%s)", i > 0 ? "|" : "", patterns[i].pattern);
    return g_regex_new(all->str, G_REGEX_OPTIMIZE, 0, NULL);
}

/* Returns the accent of the match's first character, or that character itself if it has none. */
static gunichar accent_of(const GMatchInfo *match)
{
    g_autofree char *text = g_match_info_fetch(match, 0);
    gunichar letter;
    gunichar accent;
    return g_unichar_decompose(g_utf8_get_char(text), &letter, &accent) ? accent : letter;
}

static void count_in_subfield(spelling_counts *found, const char *tag, bool is_note,
                              const char *text)
{
    static GOnce regex = G_ONCE_INIT;
    found->first_tag = found->first_tag ? found->first_tag : tag;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(g_once(&regex, compile_patterns, NULL), text, 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        /* Only one group matches, so the count of groups tells which pattern it was. */
        plausibility rating = patterns[g_match_info_get_match_count(match) - 2].rating;
        found->plausible += rating == PLAUSIBLE;
        if (rating != GARBLED)
            continue;
        found->garbled_tag = found->garbled_tag ? found->garbled_tag : tag;
        if (is_note && !found->stray_accent)
            found->stray_accent = accent_of(match);
        if (is_note && found->stray_accent == accent_of(match))
            found->strays++;
        else
            found->garbled++;
    }
}

/* One odd code is tolerated in a note such as a 520, but not in a title or a name. Numbers,
 * holdings and local fields count as notes too. */
static bool is_note(const record *record, const char *tag)
{
    return *tag == '0' || *tag == (record->syntax == SYNTAX_UNIMARC ? '3' : '5') ||
           (strcmp(tag, "850") >= 0 && !g_str_equal(tag, "880"));
}

static spelling_counts count_in_record(const record *record)
{
    const marc_record *marc = record->other_marc ? record->other_marc : record->marc;
    spelling_counts found = {0};
    for (const marc_field *field = marc->fields; field; field = field->next)
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            if (!g_str_is_ascii(part->text))
                count_in_subfield(&found, field->tag, is_note(record, field->tag), part->text);
    return found;
}

/* This looks at the bytes and not at the text, because decoding ISO 5426 drops the codes that it
 * lacks. "café" in another charset might come out as plain "caf". */
static bool has_high_byte_in_subfields(const char *bytes, size_t length)
{
    bool is_in_subfield = false;
    for (size_t i = 0; i < length; i++) {
        is_in_subfield =
            bytes[i] == ISO2709_DELIMITER || (is_in_subfield && bytes[i] != ISO2709_END_OF_FIELD);
        if (is_in_subfield && (guchar)bytes[i] >= 0x80)
            return true;
    }
    return false;
}

/* A control character such as 0x01 becomes U+FFFD in any charset, and so has been counted as
 * garbled. It shows nothing about the charset, so it is taken off again. */
static void discount_illegal_controls(spelling_counts *found, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        size_t *count = found->garbled > 0 ? &found->garbled : &found->strays;
        *count -= *count > 0 && (guchar)bytes[i] < ESCAPE && !text_is_legal(bytes[i]);
    }
}

/* A record is right with more than two plausible places for each garbled one. So with one garbled
 * place in its title, three plausible ones make it right, one or two make it unsure, and none makes
 * it wrong. If that place is in a note, the record is at worst stray. */
static charset_rating judge_counts(const spelling_counts *found)
{
    size_t all_garbled = found->garbled + found->strays;
    if (found->plausible > RIGHT_FOR_EACH_DOUBT * all_garbled)
        return CHARSET_RIGHT;
    if (found->garbled == 0 && found->strays > 0)
        return CHARSET_STRAY;
    bool is_wrong =
        all_garbled > found->plausible || all_garbled >= MANY_GARBLED || !found->first_tag;
    return is_wrong ? CHARSET_WRONG : CHARSET_UNSURE;
}

/* These escapes choose JIS X 0208, KS X 1001 or GB 2312. MARC-8 has none of them, and its decoder
 * would drop them and leave the letters as ASCII. */
static bool is_in_unnamed_iso_2022(const record *record)
{
    static const char *const escapes[] = {"\x1B$B", "\x1B$@", "\x1B$)C", "\x1B$)A"};
    size_t length = 0;
    const char *bytes =
        record->original.bytes ? g_bytes_get_data(record->original.bytes, &length) : NULL;
    if (record->original.charset || !bytes || !memchr(bytes, ESCAPE, length))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        if (memmem(bytes, length, escapes[i], strlen(escapes[i])))
            return true;
    return false;
}

charset_doubt charset_doubt_of(const record *record)
{
    static const char *const findings[] = {[CHARSET_UNSURE] = "may not be",
                                           [CHARSET_STRAY] = "has a stray byte, if it is",
                                           [CHARSET_WRONG] =
                                               "is not UTF-8, and does not look like"};
    if (is_in_unnamed_iso_2022(record))
        return (charset_doubt){CHARSET_WRONG,
                               "it has the escapes of ISO-2022-JP or a like charset"};
    size_t length = 0;
    const char *bytes =
        record->assumed_charset ? g_bytes_get_data(record->original.bytes, &length) : NULL;
    if (!bytes || !has_high_byte_in_subfields(bytes, length))
        return (charset_doubt){CHARSET_NOT_ASSUMED, NULL};
    /* Latin-1 and the other charsets that get mistaken for MARC-8 have no escape sequences. */
    if (memchr(bytes, ESCAPE, length))
        return (charset_doubt){CHARSET_RIGHT, NULL};

    spelling_counts found = count_in_record(record);
    discount_illegal_controls(&found, bytes, length);
    charset_rating rating = judge_counts(&found);
    if (rating == CHARSET_RIGHT)
        return (charset_doubt){rating, NULL};
    const char *tag = found.garbled_tag ? found.garbled_tag : found.first_tag;
    return (charset_doubt){rating,
                           arena_printf(record->arena, "its %s%s %s %s", tag ? "field " : "text",
                                        tag ? tag : "", findings[rating], record->assumed_charset)};
}

charset_doubt charset_counts_add(charset_counts *counts, const record *record)
{
    charset_doubt doubt = charset_doubt_of(record);
    counts->all++;
    counts->of[doubt.rating]++;
    return doubt;
}

size_t charset_counts_doubts(const charset_counts *counts)
{
    return counts->of[CHARSET_UNSURE] + counts->of[CHARSET_STRAY] + counts->of[CHARSET_WRONG];
}

bool charset_counts_confirms(const charset_counts *counts)
{
    return counts->of[CHARSET_RIGHT] >= RIGHT_FOR_EACH_DOUBT * charset_counts_doubts(counts);
}

bool charset_counts_refutes(const charset_counts *counts)
{
    size_t wrong = counts->of[CHARSET_WRONG];
    return RIGHT_FOR_EACH_WRONG * wrong > counts->of[CHARSET_RIGHT] ||
           RECORDS_FOR_EACH_WRONG * wrong > counts->all;
}
