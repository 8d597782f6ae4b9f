#include "backends/catalogue/sample.h"

#include "base/text/language.h"
#include "base/text/text.h"
#include "records/marc/marc_text.h"

enum { LONGEST_TITLE = 500, LONG_WORD = 6, QUALITY_OF_ASCII = 10, QUALITY_OF_INNER = 20 };
enum { BEST_QUALITY = LONG_WORD + QUALITY_OF_ASCII + QUALITY_OF_INNER };

/* A word beside an apostrophe or a hyphen may be indexed with its neighbour. Catalogues divide
 * Chinese into words in different ways, but all find two characters. */
#define WORD "(?<![^ ])(?:\\p{Han}(\\p{Han}{2})|(\\pL+)(?![^ ,.:;]))"

/* The best word does not depend on the catalogue's charset. It follows two others, so that no title
 * or subtitle begins with it. */
static int quality_of(const char *title, int start, const char *word)
{
    g_autofree char *before = g_strndup(title, start);
    if (strlen(word) >= sizeof((catalogue_sample *)NULL)->word ||
        strstr(title, word) != g_strrstr(title, word))
        return 0;
    return (int)MIN(strlen(word), LONG_WORD) + (g_str_is_ascii(word) ? QUALITY_OF_ASCII : 0) +
           (text_matches("\\pL \\pL+ $", before) ? QUALITY_OF_INNER : 0);
}

static void improve_word(catalogue_sample *self, record *record)
{
    const char *given = self->quality < BEST_QUALITY ? dc_first(record_dc(record), DC_TITLE) : NULL;
    if (!given || strlen(given) > LONGEST_TITLE)
        return;
    g_autofree char *title = g_utf8_strdown(given, -1);
    g_autoptr(GRegex) words = g_regex_new(WORD, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(words, title, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        g_autofree char *next = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
        int quality = quality_of(title, start, next);
        if (quality > self->quality)
            g_strlcpy(self->word, next, sizeof self->word);
        self->quality = MAX(self->quality, quality);
    }
}

int plain_year_of(record *record)
{
    const marc_record *marc = record_marc(record);
    const char *coded = marc_fixed(marc, FIXED_YEAR, 4);
    date_span span;
    int year = marc_date_span(marc, &span) ? span.first / DATE_YEAR : 0;
    return !coded || g_ascii_strtoll(coded, NULL, 10) == year ? year : 0;
}

static void fill(char *empty, size_t size, const char *text)
{
    if (!*empty && text && strlen(text) < size)
        g_strlcpy(empty, text, size);
}

static const char *written_isbn(const marc_record *marc)
{
    const marc_field *field = marc_find(marc, "020");
    const char *text = field ? marc_subfield_text(field, 'a') : NULL;
    const char *number = text ? arena_strndup(marc->arena, text, strspn(text, DIGITS "X-")) : "";
    return identifier_recognise(marc->arena, number).kind == IDENTIFIER_ISBN ? number : NULL;
}

void catalogue_sample_improve(catalogue_sample *sample, record *record)
{
    const marc_record *marc = record_marc(record);
    const char *language = marc_fixed(marc, FIXED_LANGUAGE, 3);
    int year = plain_year_of(record);
    improve_word(sample, record);
    if (language && language_tag(language))
        fill(sample->language, sizeof sample->language, language);
    fill(sample->year, sizeof sample->year, year ? arena_printf(marc->arena, "%04d", year) : NULL);
    fill(sample->type, sizeof sample->type, marc_type(marc));
    fill(sample->isbn, sizeof sample->isbn, written_isbn(marc));
}

static const char *place_for(const catalogue_sample *sample, const cql_index *index)
{
    return index->kind == INDEX_LANGUAGE          ? sample->language
           : index->kind == INDEX_DATE            ? sample->year
           : index->fields & FIELD_BIT(TYPE)      ? sample->type
           : index->identifier == IDENTIFIER_ISBN ? sample->isbn
                                                  : NULL;
}

bool catalogue_sample_suits(const cql_index *index)
{
    return place_for(&(catalogue_sample){0}, index);
}

const char *catalogue_sample_value(const catalogue_sample *sample, const cql_index *index)
{
    const char *value = place_for(sample, index);
    return value && *value ? value : NULL;
}
