#include "records/charset_doubt.h"

#include "base/text.h"

#include <string.h>

#define ESCAPE '\x1B'
#define DELIMITER '\x1F'

/* Real MARC-8 has typing errors, and stray records in other charsets. */
enum { GOOD_FOR_EACH_BAD = 2, SETTLING_MARGIN = 200 };

/* clang-format off */
/* Text that the bytes of another charset seldom give. MARC-8 puts an accent before its letter, so
 * it reads a Latin-1 vowel as an accent on what follows, which is mostly a consonant after another.
 * The ř of "Bedřich" and the ą of "Espaą" could be right or wrong, and are in neither list. */
static const char *const confirming_text[] = {
    "(?i:[áéíóúýàèìòùâêîûäëïöüÿāēīōūăĕĭŏŭãõåůőűė]|ô(?=\\pL))",
    "[άέήίόύώ]",
    "(?<=[aeiouyAEIOUYáéíóúýāīū])[ñńćśźčšřğż]",
    "(?<!\\pL)[ÑĆŚŹČŠŘŻŁÆŒ](?=[a-zA-Záéíóú])",
    "(?i:[çşžḥṭṣḍẓṃṇṛ])",
    "(?<=[a-zA-Z])(?:[øłß]|[æœ](?![ao]))",
    "(?i:t\u0361s|i\u0361[aeou]|z\u0361h|[a-z]ʹ)", /* romanised Russian */
    "(?<![^a-zA-Zā -])[ʻʼ](?=[a-zA-Zāī])",         /* romanised Arabic, Hebrew or Korean */
    "[£©℗] ?\\d|\\d°|\\b[A-G][♭♯]|[a-z]{2}®",      /* signs in their usual places */
    "[¿¡][A-Z]|[«»]",
    "[\\x{98}\\x{9C}]",                            /* the marks around an article */
    "\\p{Han}{2,}|[а-я]{3,}",                      /* words in a charset that UNIMARC declares */
    NULL,
};

/* Text that is seldom written. */
static const char *const garbled_text[] = {
    "[\\x{FFFD}\\p{Co}\\x{2500}-\\x{259F}]",       /* undefined codes, and parts of boxes */
    "(?![\u0361\u0323\u0325\u0310])\\pM",          /* an accent that does not fit its letter */
    "[ǹẁỳḿṕŕẃḱǵĉĝĥĵŝŵẑḧẅẍẗṽḡǩȟǰȧȯǫḻṉṟṯḇḏḵ]",       /* or fits it only in a rare alphabet */
    "(?<=\\p{Ll})(?![A-Z])\\p{Lu}",                /* a capital inside a word */
    "(?<=\\pL)[£©℗°±®·€¿¡Þþ](?=\\pL)",             /* a sign there */
    NULL,
};
/* clang-format on */

typedef struct {
    const char *first_tag; /* of a field that is not ASCII; or NULL */
    size_t confirming;
    size_t garbled;
} text_evidence;

static void *compile(void *alternatives)
{
    g_autofree char *pattern = g_strjoinv("|", alternatives);
    return g_regex_new(pattern, G_REGEX_OPTIMIZE, 0, NULL);
}

static size_t count_matches(const GRegex *regex, const char *text)
{
    size_t count = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        count++;
    return count;
}

static text_evidence weigh_text(const marc_record *marc)
{
    static GOnce confirming_once = G_ONCE_INIT;
    static GOnce garbled_once = G_ONCE_INIT;
    const GRegex *confirming = g_once(&confirming_once, compile, (void *)confirming_text);
    const GRegex *garbled = g_once(&garbled_once, compile, (void *)garbled_text);
    text_evidence found = {0};
    for (const marc_field *field = marc->fields; field; field = field->next) {
        for (const marc_subfield *part = field->subfields; part; part = part->next) {
            if (g_str_is_ascii(part->text))
                continue;
            found.first_tag = found.first_tag ? found.first_tag : field->tag;
            found.confirming += count_matches(confirming, part->text);
            found.garbled += count_matches(garbled, part->text);
        }
    }
    return found;
}

/* ISO 5426 drops the codes that it lacks, so that only the bytes may show that there were any. */
static bool has_high_byte_in_subfields(const char *bytes, size_t length)
{
    const char *end = bytes + length;
    const char *next = memchr(bytes, DELIMITER, length);
    while (next && next < end && (guchar)*next < 0x80)
        next++;
    return next && next < end;
}

/* They become U+FFFD in any charset, and so speak against none. */
static size_t count_illegal_controls(const char *bytes, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += (guchar)bytes[i] < ESCAPE && !text_is_legal(bytes[i]);
    return count;
}

const char *charset_tally_add(charset_tally *tally, const record *record)
{
    if (!record->assumed_charset)
        return NULL;
    size_t length;
    const char *bytes = g_bytes_get_data(record->original.bytes, &length);
    if (!has_high_byte_in_subfields(bytes, length))
        return NULL;
    text_evidence found = weigh_text(record->foreign ? record->foreign : record->marc);
    found.garbled -= MIN(count_illegal_controls(bytes, length), found.garbled);
    /* The charsets that get mistaken for MARC-8 have no escapes. */
    if (found.confirming > GOOD_FOR_EACH_BAD * found.garbled || memchr(bytes, ESCAPE, length)) {
        tally->confirming++;
        return NULL;
    }
    tally->doubtful++;
    return arena_printf(record->arena, "its %s%s is not UTF-8, and does not look like %s",
                        found.first_tag ? "field " : "text", found.first_tag ? found.first_tag : "",
                        record->assumed_charset);
}

bool charset_tally_confirms(const charset_tally *tally)
{
    return tally->confirming >= GOOD_FOR_EACH_BAD * tally->doubtful;
}

bool charset_tally_is_settled(const charset_tally *tally)
{
    return tally->confirming >= GOOD_FOR_EACH_BAD * tally->doubtful + SETTLING_MARGIN;
}
