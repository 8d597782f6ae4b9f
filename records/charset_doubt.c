#include "records/charset_doubt.h"

#include "base/text/text.h"

#include <string.h>

#define ESCAPE '\x1B'
#define FIELD_END '\x1E'
#define DELIMITER '\x1F'

#define VOWEL "[aeiouyAEIOUYáéíóúýāēīōūĀĒĪŌŪ]"
#define CONSONANT "(?i:[b-df-hj-np-tv-xz])"

/* Real MARC-8 has typing errors, and stray records in other charsets. */
enum { RIGHT_FOR_EACH_DOUBT = 2, RIGHT_FOR_EACH_WRONG = 4, RECORDS_FOR_EACH_WRONG = 25 };

typedef enum { FOR, NEITHER, AGAINST } testimony;

/* MARC-8 puts an accent before its letter, so it reads a Latin-1 vowel as an accent on what
 * follows, which is mostly a consonant after another. At each place the first pattern that matches
 * is taken. None may have a group that captures. */
/* clang-format off */
static const struct {
    testimony says;
    const char *pattern;
} patterns[] = {
    {AGAINST, "(?<=\\p{Ll})(?![A-Z])\\p{Lu}"},             /* a capital inside a word */
    {AGAINST, "(?<=\\pL)(?![A-Z])\\p{Lu}(?=[a-z]{2})(?<!\\b[A-Z][ŠŽČ])"},
    {AGAINST, "(?<=\\pL)[£©℗°±®·€¿¡Þþ](?=\\pL)(?<!l·)"},   /* a sign there */

    /* The marks of ALA-LC romanisation. */
    {FOR,     "(?i:t\u0361s|i\u0361[aeou]|z\u0361h|n\u0360g|[a-z]ʹ)"},
    {FOR,     "(?i:[kgszc]\u0332h\u0332|[lr]\u0325\u0304?|[mn]\u0310|[ḥṭṣḍẓṃṇṛḷḳṿ])"},
    {FOR,     "(?<=" VOWEL "|\\pM)(?i:[dhlnrstz]\u0332|[ṅṁ])|\\b[A-Z][\u0332\u0324]"},
    {FOR,     "(?<![^a-zA-Zā -])[ʻʼ](?=[a-zA-Zāī])"},
    {NEITHER, "(?<=" VOWEL "|\\pM)(?i:[hlstz][\u0324\u0333]|[dlt]\u0315)|\\b[lnrstz]\u0332"},

    /* Ordinary spelling. */
    {FOR,     "(?i:[áéíóúýàèìòùâêîûäëïöüÿāēīōūăĕĭŏŭãõåůőűėơưạ-ỹ]|ô(?=\\pL))"},
    {FOR,     "(?<=" VOWEL ")[ñńćśźğż]|(?i:[çşžșț])"},
    {FOR,     "(?<!\\pL)[ÑĆŚŹČŠŘŻŁÆŒ](?=[a-zA-Záéíóú])"},
    {FOR,     "(?<=[a-zA-Z])(?:[øłß]|[æœ](?![ao]))|\\b[æœ](?=[a-z]{3})"},
    {FOR,     "[£©℗] ?[A-Z]?\\d|\\d[°ʹʺ]|\\b[A-G][♭♯]|[a-z]{2}®|[¿¡] ?[A-Z]|[«»]|(?<=[nN\\d]) \u030A"},
    {FOR,     "[\\x{98}\\x{9C}](?=[A-Z]|(?<=[ '].)\\w)"},  /* the marks around an article */
    {FOR,     "\\p{Han}{2,}|[а-я]{3,}"},                   /* in a charset that UNIMARC declares */

    /* Cataloguers put an accent one letter late, or take a similar one. */
    {NEITHER, "(?<=" VOWEL ")(?:[a-z ][\u0301\u0304\u0306]|[ḿṕŕẃḱǵḡǐ])|[cC][\u031C\u0326]"},
    {NEITHER, "\u0361(?=\\pL)|[\u0323\u0325\u0310]"},

    {AGAINST, "[\\x{FFFD}\\p{Co}\\x{2500}-\\x{259F}]"},    /* undefined codes, and parts of boxes */
    {AGAINST, "(?<=[a-zA-Z])[\\x{200C}\\x{200D}](?=[a-z])"},
    {AGAINST, "\\pM"},                                     /* an accent that does not fit its letter */
    {AGAINST, "[ǹẁỳḿṕŕẃḱǵĉĝĥĵŝŵẑḧẅẍẗṽḡǩȟǰǧǎǐǒǔȧȯǫḻṉṟṯḇḏḵ]"}, /* or fits it only in a rare alphabet */
    /* No language has these letters after those. */
    {AGAINST, "(?<=" CONSONANT ")(?:(?<![szr])[ďťň]|ñ)|[ďťň][ei]|(?<=\\b(?i:[djlnr]))[čš]"},
    {AGAINST, "(?<=(?i:[cjlnrsx])|tt)ř|(?<=(?i:[cghjklrsxz]))ě|(?<=(?i:[cdlnrt]))ľ"},
    {AGAINST, "(?<=[aeouAEOU])(?:[ąęô]|æ[ao])|(?<=\\bS)ô(?= [A-Z])"},  /* Latin-1's ña, ñe and ão */
};
/* clang-format on */

typedef struct {
    size_t in_favour;
    size_t against;
    size_t strays;         /* in notes, with the same accent as the first there */
    gunichar stray;        /* that accent */
    const char *first_tag; /* of a field that is not ASCII; or NULL */
    const char *worst_tag; /* of the first that speaks against the charset; or NULL */
} text_evidence;

static void *compile_patterns(void *unused)
{
    (void)unused;
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        g_string_append_printf(all, "%s(%s)", i > 0 ? "|" : "", patterns[i].pattern);
    return g_regex_new(all->str, G_REGEX_OPTIMIZE, 0, NULL);
}

/* The accent of the match's first letter, or else that character itself. */
static gunichar accent_of(const GMatchInfo *match)
{
    g_autofree char *text = g_match_info_fetch(match, 0);
    gunichar letter;
    gunichar accent;
    return g_unichar_decompose(g_utf8_get_char(text), &letter, &accent) ? accent : letter;
}

static void weigh_subfield(text_evidence *found, const char *tag, bool is_note, const char *text)
{
    static GOnce regex = G_ONCE_INIT;
    found->first_tag = found->first_tag ? found->first_tag : tag;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(g_once(&regex, compile_patterns, NULL), text, 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        /* The last group that has matched is the only one. */
        testimony says = patterns[g_match_info_get_match_count(match) - 2].says;
        found->in_favour += says == FOR;
        if (says != AGAINST)
            continue;
        found->worst_tag = found->worst_tag ? found->worst_tag : tag;
        if (is_note && !found->stray)
            found->stray = accent_of(match);
        if (is_note && found->stray == accent_of(match))
            found->strays++;
        else
            found->against++;
    }
}

/* Numbers, holdings and local fields count as notes. */
static bool is_note(const record *record, const char *tag)
{
    return *tag == '0' || *tag == (record->syntax == SYNTAX_UNIMARC ? '3' : '5') ||
           (strcmp(tag, "850") >= 0 && !g_str_equal(tag, "880"));
}

static text_evidence weigh_text(const record *record)
{
    const marc_record *marc = record->foreign ? record->foreign : record->marc;
    text_evidence found = {0};
    for (const marc_field *field = marc->fields; field; field = field->next)
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            if (!g_str_is_ascii(part->text))
                weigh_subfield(&found, field->tag, is_note(record, field->tag), part->text);
    return found;
}

/* ISO 5426 drops the codes that it lacks, so that only the bytes may show that there were any. */
static bool has_high_byte_in_subfields(const char *bytes, size_t length)
{
    bool is_in_subfield = false;
    for (size_t i = 0; i < length; i++) {
        is_in_subfield = bytes[i] == DELIMITER || (is_in_subfield && bytes[i] != FIELD_END);
        if (is_in_subfield && (guchar)bytes[i] >= 0x80)
            return true;
    }
    return false;
}

/* They become U+FFFD in any charset, and so speak against none. */
static void excuse_illegal_controls(text_evidence *found, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        size_t *count = found->against > 0 ? &found->against : &found->strays;
        *count -= *count > 0 && (guchar)bytes[i] < ESCAPE && !text_is_legal(bytes[i]);
    }
}

static charset_verdict verdict_on(const text_evidence *found)
{
    size_t garbled = found->against + found->strays;
    if (found->in_favour > RIGHT_FOR_EACH_DOUBT * garbled)
        return CHARSET_RIGHT;
    if (found->against == 0 && found->strays > 0)
        return CHARSET_STRAY;
    return garbled > found->in_favour || !found->first_tag ? CHARSET_WRONG : CHARSET_UNSURE;
}

charset_doubt charset_doubt_of(const record *record)
{
    static const char *const findings[] = {[CHARSET_UNSURE] = "may not be",
                                           [CHARSET_STRAY] = "has a stray byte, if it is",
                                           [CHARSET_WRONG] =
                                               "is not UTF-8, and does not look like"};
    size_t length = 0;
    const char *bytes =
        record->assumed_charset ? g_bytes_get_data(record->original.bytes, &length) : NULL;
    if (!bytes || !has_high_byte_in_subfields(bytes, length))
        return (charset_doubt){CHARSET_NOT_ASSUMED, NULL};
    /* The charsets that get mistaken for MARC-8 have no escapes. */
    if (memchr(bytes, ESCAPE, length))
        return (charset_doubt){CHARSET_RIGHT, NULL};

    text_evidence found = weigh_text(record);
    excuse_illegal_controls(&found, bytes, length);
    charset_verdict verdict = verdict_on(&found);
    if (verdict == CHARSET_RIGHT)
        return (charset_doubt){verdict, NULL};
    const char *tag = found.worst_tag ? found.worst_tag : found.first_tag;
    return (charset_doubt){verdict, arena_printf(record->arena, "its %s%s %s %s",
                                                 tag ? "field " : "text", tag ? tag : "",
                                                 findings[verdict], record->assumed_charset)};
}

charset_doubt charset_tally_add(charset_tally *tally, const record *record)
{
    charset_doubt doubt = charset_doubt_of(record);
    tally->all++;
    tally->of[doubt.verdict]++;
    return doubt;
}

size_t charset_tally_doubts(const charset_tally *tally)
{
    return tally->of[CHARSET_UNSURE] + tally->of[CHARSET_STRAY] + tally->of[CHARSET_WRONG];
}

bool charset_tally_confirms(const charset_tally *tally)
{
    return tally->of[CHARSET_RIGHT] >= RIGHT_FOR_EACH_DOUBT * charset_tally_doubts(tally);
}

bool charset_tally_refutes(const charset_tally *tally)
{
    size_t wrong = tally->of[CHARSET_WRONG];
    return RIGHT_FOR_EACH_WRONG * wrong > tally->of[CHARSET_RIGHT] ||
           RECORDS_FOR_EACH_WRONG * wrong > tally->all;
}
