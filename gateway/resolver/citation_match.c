#include "gateway/resolver/citation_match.h"

#include "base/text/fold.h"
#include "base/text/identifier.h"
#include "base/text/text.h"
#include "records/marc/marc_text.h"

#include <stdlib.h>
#include <string.h>

/* Here, a function named compare_… that returns an int gives 1 if the citation and the record
 * agree, -1 if they differ, and 0 if either has nothing to compare. */

enum { LONGEST_COMPARED = 2 * LONGEST_CITED };

static prepared_title prepare_title(arena *arena, const char *text)
{
    return text ? (prepared_title){text, title_form_of(arena, text)} : (prepared_title){0};
}

prepared_citation citation_prepare(arena *arena, const citation *wanted)
{
    citation brief = *wanted;
    for (citation_part part = 0; part < CITE_COUNT; part++)
        if (brief.parts[part] && g_utf8_strlen(brief.parts[part], -1) > LONGEST_COMPARED)
            brief.parts[part] =
                arena_take(arena, g_utf8_substring(brief.parts[part], 0, LONGEST_COMPARED));
    return (prepared_citation){brief, prepare_title(arena, brief.parts[CITE_TITLE]),
                               prepare_title(arena, brief.parts[CITE_HOST])};
}

static bool identifier_equals(identifier id, const char *wanted)
{
    return wanted && id.value &&
           (g_ascii_strcasecmp(id.value, wanted) == 0 || g_strcmp0(id.variant, wanted) == 0);
}

/* Whether `wanted`, which may be NULL, is one of the record's ISBNs or ISSNs. */
static bool has_standard_number(record *record, const char *wanted)
{
    const marc_record *marc = record_marc(record);
    for (const marc_field *field = marc->fields; field && wanted; field = field->next)
        if (identifier_equals(marc_identifier(marc, field), wanted))
            return true;
    return false;
}

/* Looks in the record's Dublin Core for the identifiers that have no MARC field of their own. */
static bool has_other_identifier(record *record, const citation *wanted)
{
    static const struct {
        citation_part part;
        const char *prefixes;
    } kinds[] = {{CITE_PMID, "pmid: ?|info:pmid/|\\(pmid\\)"},
                 {CITE_BIBCODE, "bibcode:|info:bibcode/|"},
                 {CITE_OAI, ""},
                 {CITE_URN, ".*/|"}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *value = wanted->parts[kinds[i].part];
        g_autofree char *escaped = value ? g_regex_escape_string(value, -1) : NULL;
        const char *shape =
            value ? arena_printf(record->arena, "^(?:%s)%s$", kinds[i].prefixes, escaped) : NULL;
        for (const dc_value *each = record_dc(record)->values[DC_IDENTIFIER]; shape && each;
             each = each->next)
            if (g_regex_match_simple(shape, each->text, G_REGEX_CASELESS, 0))
                return true;
    }
    const char *oai = wanted->parts[CITE_OAI];
    return oai && g_strcmp0(record->original.harvested_id, oai) == 0;
}

static int compare_part(const citation *a, const citation *b, citation_part part)
{
    return !a->parts[part] || !b->parts[part]                        ? 0
           : g_ascii_strcasecmp(a->parts[part], b->parts[part]) == 0 ? 1
                                                                     : -1;
}

static title_similarity compare_titles(arena *arena, const prepared_title *wanted,
                                       const char *found)
{
    if (!wanted->text || !found)
        return TITLES_DIFFER;
    /* A link holds only the start of a long title. */
    glong length = g_utf8_strlen(wanted->text, -1);
    if (length >= LONGEST_CITED - 1 && g_utf8_strlen(found, -1) > length)
        found = arena_take(arena, g_utf8_substring(found, 0, length));
    title_form one = wanted->form;
    title_form other = title_form_of(arena, found);
    return g_str_equal(one.letters, other.letters) && *one.letters ? TITLES_EQUAL
                                                                   : title_compare(&one, &other);
}

/* A record may have its title in several scripts. The one that agrees best counts. */
static title_similarity best_title(record *record, const prepared_title *wanted)
{
    title_similarity best = compare_titles(record->arena, wanted, marc_title(record_marc(record)));
    for (const dc_value *each = record_dc(record)->values[DC_TITLE]; each; each = each->next) {
        title_similarity own = compare_titles(record->arena, wanted, each->text);
        best = MAX(best, own);
    }
    return best;
}

/* Returns the last word of the cited name that is not an initial: "doe" for "Jane Doe J". A
 * Chinese name is not split. */
static const char *surname_in(arena *arena, const citation *cited)
{
    const char *last = cited->parts[CITE_LAST_NAME];
    const char *name = last ? last : cited->parts[CITE_AUTHOR];
    if (fold_has_unspaced(name))
        return word_list_of(arena, name, "");
    g_auto(GStrv) words = g_strsplit(word_list_of(arena, name, "et al jr"), " ", -1);
    const char *surname = "";
    for (char **word = words; *word; word++)
        if (strlen(*word) > 2 || (**word && !*surname))
            surname = arena_printf(arena, " %s", *word);
    return surname;
}

bool citation_author_matches(arena *arena, const citation *wanted, const char *name)
{
    const char *words = word_list_of(arena, name, "");
    return word_list_is_within(surname_in(arena, wanted), words, OR_MISSPELT) ||
           (*words && word_list_is_within(
                          words, word_list_of(arena, wanted->parts[CITE_AUTHOR], ""), AS_SPELT));
}

static int compare_authors(record *record, const citation *wanted)
{
    int result = 0;
    for (dc_element element = DC_CREATOR; element <= DC_CONTRIBUTOR && wanted->parts[CITE_AUTHOR];
         element += DC_CONTRIBUTOR - DC_CREATOR)
        for (const dc_value *each = record_dc(record)->values[element]; each && result < 1;
             each = each->next)
            result = citation_author_matches(record->arena, wanted, each->text) ? 1 : -1;
    return result;
}

/* Compares corporate authors, which alone tell one "Annual report" from another. */
static int compare_bodies(record *record, const citation *wanted)
{
    const marc_record *marc = record_marc(record);
    const char *body = wanted->parts[CITE_BODY];
    const char *one = body ? word_list_of(record->arena, body, "") : NULL;
    int result = 0;
    for (const marc_field *field = marc->fields; one && field && result < 1; field = field->next) {
        const char *name =
            marc_is(field, "110") || marc_is(field, "710") ? marc_text(marc, field, "ab") : NULL;
        const char *other = name ? word_list_of(record->arena, name, "") : NULL;
        if (other)
            result = word_list_is_within(one, other, OR_ABBREVIATED) ||
                             word_list_is_within(other, one, OR_ABBREVIATED)
                         ? 1
                         : -1;
    }
    return result;
}

/* Whether the title is long enough to identify a work by itself. Each Chinese character counts as
 * a word here, so twice as many are needed. */
static bool is_distinctive(const prepared_title *title)
{
    return title->text && word_list_count(title->form.words) >=
                              (size_t)DISTINCTIVE_WORDS * (fold_has_unspaced(title->text) ? 2 : 1);
}

/* An article may be online a year before its issue, so one year's difference does not count against
 * it. A book from another year is another edition. */
static int compare_years(const citation *wanted, const citation *found)
{
    if (!wanted->parts[CITE_DATE] || !found->parts[CITE_DATE] || found->genre == GENRE_JOURNAL)
        return 0;
    gint64 apart = llabs(g_ascii_strtoll(wanted->parts[CITE_DATE], NULL, 10) -
                         g_ascii_strtoll(found->parts[CITE_DATE], NULL, 10));
    return apart == 0 ? 1 : apart == 1 && citation_is_part(wanted) ? 0 : -1;
}

static bool has_issn(record *record, const citation *wanted)
{
    return has_standard_number(record, wanted->parts[CITE_ISSN]) ||
           has_standard_number(record, wanted->parts[CITE_EISSN]);
}

static bool is_host(record *record, const prepared_citation *prepared, const citation *found)
{
    const citation *wanted = &prepared->cited;
    if (!citation_is_part(wanted) || citation_is_part(found))
        return false;
    if (has_standard_number(record, wanted->parts[CITE_ISBN]) ||
        (found->genre == GENRE_JOURNAL && has_issn(record, wanted)))
        return true;
    bool both_have_numbers =
        wanted->genre == GENRE_ARTICLE
            ? found->parts[CITE_ISSN] && (wanted->parts[CITE_ISSN] || wanted->parts[CITE_EISSN])
            : found->parts[CITE_ISBN] && wanted->parts[CITE_ISBN];
    return !both_have_numbers &&
           (found->genre == GENRE_JOURNAL) == (wanted->genre == GENRE_ARTICLE) &&
           compare_years(wanted, found) >= 0 &&
           best_title(record, &prepared->host) >= TITLES_SHORTENED;
}

static bool shares_identifier(record *record, const citation *wanted, const citation *found)
{
    if (compare_part(wanted, found, CITE_DOI) > 0 || compare_part(wanted, found, CITE_OCLC) > 0 ||
        compare_part(wanted, found, CITE_LCCN) > 0 || has_other_identifier(record, wanted))
        return true;
    return !citation_is_part(wanted) && !citation_is_part(found) &&
           (has_standard_number(record, wanted->parts[CITE_ISBN]) ||
            (found->genre == GENRE_JOURNAL && wanted->genre != GENRE_BOOK &&
             has_issn(record, wanted)));
}

/* How a record compares with a citation. Each int is the result of a compare_… function. */
typedef struct {
    const citation *wanted;
    citation found;
    title_similarity title;
    int authors;
    int bodies;
    int years;
    int position; /* the sum for the volume and the first page */
    bool is_same_host;
} citation_comparison;

/* A citation without a title can still name an article, by its journal, volume and first page. */
static bool is_same_position(const citation_comparison *self)
{
    return !self->wanted->parts[CITE_TITLE] && citation_is_part(self->wanted) &&
           self->is_same_host && self->position == 2 &&
           compare_part(self->wanted, &self->found, CITE_ISSUE) >= 0;
}

/* A book has several ISBNs, so another ISBN is forgiven if the year agrees. */
static bool identifiers_conflict(const citation_comparison *self)
{
    const citation *wanted = self->wanted;
    const citation *found = &self->found;
    return compare_part(wanted, found, CITE_DOI) < 0 ||
           (!citation_is_part(wanted) && wanted->parts[CITE_ISBN] && found->parts[CITE_ISBN] &&
            self->years <= 0) ||
           (found->genre == GENRE_JOURNAL && compare_part(wanted, found, CITE_ISSN) < 0);
}

/* Many articles are called "Editorial". Unless the author agrees, one in another journal, volume or
 * page is another article. */
static bool is_published_elsewhere(const citation_comparison *self)
{
    const citation *wanted = self->wanted;
    bool names_host = wanted->parts[CITE_HOST] || wanted->parts[CITE_ISSN];
    return citation_is_part(wanted) && self->authors <= 0 &&
           (self->position < 0 || (names_host && !self->is_same_host));
}

static bool has_conflict(const citation_comparison *self)
{
    bool is_other_genre =
        self->wanted->genre != GENRE_OTHER &&
        (self->wanted->genre == GENRE_JOURNAL) != (self->found.genre == GENRE_JOURNAL);
    return self->authors < 0 || self->bodies < 0 || self->years < 0 || is_other_genre ||
           identifiers_conflict(self) || is_published_elsewhere(self);
}

citation_match citation_match_record(const prepared_citation *prepared, record *record, int *score)
{
    const citation *wanted = &prepared->cited;
    citation_comparison self = {.wanted = wanted, .found = citation_of(record_marc(record))};
    const citation *found = &self.found;
    self.title = best_title(record, &prepared->title);
    self.authors = compare_authors(record, wanted);
    self.bodies = compare_bodies(record, wanted);
    self.years = compare_years(wanted, found);
    self.position =
        compare_part(wanted, found, CITE_VOLUME) + compare_part(wanted, found, CITE_FIRST_PAGE);
    *score = (self.title == TITLES_EQUAL) + self.authors + self.bodies + self.years +
             self.position + compare_part(wanted, found, CITE_DOI) +
             compare_part(wanted, found, CITE_OCLC);
    if (is_host(record, prepared, found))
        return MATCHES_HOST;
    if (shares_identifier(record, wanted, found))
        return MATCHES_IDENTIFIER;

    self.is_same_host =
        compare_part(wanted, found, CITE_ISSN) > 0 ||
        compare_titles(record->arena, &prepared->host, found->parts[CITE_HOST]) >= TITLES_NEAR;
    if ((self.title < TITLES_NEAR && !is_same_position(&self)) || has_conflict(&self))
        return MATCHES_NOTHING;
    bool is_confirmed = self.authors > 0 || self.bodies > 0 || self.is_same_host ||
                        is_distinctive(&prepared->title);
    return is_confirmed ? MATCHES_TITLE_AND_MORE : MATCHES_TITLE_ONLY;
}
