#include "gateway/resolver/citation_match.h"

#include "base/text/fold.h"
#include "base/text/identifier.h"
#include "base/text/text.h"
#include "base/text/web_address.h"
#include "records/dc/web_original.h"
#include "records/marc/marc_text.h"

#include <stdlib.h>
#include <string.h>

/* Here, a function named compare_… that returns an int gives 1 if the citation and the record
 * agree, -1 if they differ, and 0 if either has nothing to compare. */

enum { LONGEST_COMPARED = 2 * LONGEST_CITED };

prepared_citation citation_prepare(arena *arena, const citation *wanted)
{
    citation brief = *wanted;
    for (citation_part part = 0; part < CITE_COUNT; part++)
        if (brief.parts[part] && g_utf8_strlen(brief.parts[part], -1) > LONGEST_COMPARED)
            brief.parts[part] =
                arena_take(arena, g_utf8_substring(brief.parts[part], 0, LONGEST_COMPARED));
    const char *host = brief.parts[brief.parts[CITE_HOST] ? CITE_HOST : CITE_SHORT_HOST];
    return (prepared_citation){brief, title_prepare(arena, brief.parts[CITE_TITLE]),
                               title_prepare(arena, host)};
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

/* A citation has the name as the title page has it, such as "Rossová", and a heading may not. */
static bool is_on_title_page(record *record, const citation *wanted)
{
    const marc_record *marc = record_marc(record);
    const char *surname = surname_in(record->arena, wanted);
    for (const marc_field *field = marc->fields; field && *surname; field = field->next)
        if (marc_is(field, "245") &&
            word_list_is_within(
                surname, word_list_of(record->arena, marc_subfield_text(field, 'c'), ""), AS_SPELT))
            return true;
    return false;
}

static int compare_authors(record *record, const citation *wanted)
{
    static const dc_element elements[] = {DC_CREATOR, DC_CONTRIBUTOR};
    int result = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(elements) && wanted->parts[CITE_AUTHOR]; i++)
        for (const dc_value *each = record_dc(record)->values[elements[i]]; each && result < 1;
             each = each->next)
            result = citation_author_matches(record->arena, wanted, each->text) ? 1 : -1;
    return result < 0 && is_on_title_page(record, wanted) ? 1 : result;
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
            ? found->parts[CITE_ISSN] && (citation_has_valid_number(wanted, CITE_ISSN) ||
                                          citation_has_valid_number(wanted, CITE_EISSN))
            : found->parts[CITE_ISBN] && citation_has_valid_number(wanted, CITE_ISBN);
    return !both_have_numbers &&
           (found->genre == GENRE_JOURNAL) == (wanted->genre == GENRE_ARTICLE) &&
           compare_years(wanted, found) >= 0 &&
           title_fit_record(&prepared->host, record) >= FIT_LONGER;
}

static bool shares_isbn(record *record, const citation *wanted, const citation *found)
{
    return !citation_is_part(wanted) && !citation_is_part(found) &&
           has_standard_number(record, wanted->parts[CITE_ISBN]);
}

/* Beside a title, an address may be only that of the journal or the publisher. */
static bool has_address(record *record, const citation *wanted)
{
    if (!wanted->parts[CITE_ADDRESS] || wanted->parts[CITE_TITLE])
        return false;
    for (const char **each = web_original_of(record_dc(record)).addresses; *each; each++) {
        g_autofree char *address = web_address_resolve(NULL, *each);
        if (g_strcmp0(address, wanted->parts[CITE_ADDRESS]) == 0)
            return true;
    }
    return false;
}

static bool shares_other_identifier(record *record, const citation *wanted, const citation *found)
{
    return compare_part(wanted, found, CITE_DOI) > 0 ||
           compare_part(wanted, found, CITE_OCLC) > 0 ||
           compare_part(wanted, found, CITE_LCCN) > 0 || has_other_identifier(record, wanted) ||
           has_address(record, wanted) ||
           (!citation_is_part(wanted) && wanted->genre != GENRE_BOOK &&
            found->genre == GENRE_JOURNAL && has_issn(record, wanted));
}

/* How a record compares with a citation. Each int is the result of a compare_… function. */
typedef struct {
    const citation *wanted;
    citation found;
    title_fit title;
    int authors;
    int bodies;
    int years;
    int position; /* the sum for the volume and the first page */
    bool is_same_host;
} citation_comparison;

/* The journal, the volume and the first page name an article, even if its title is missing. */
static bool is_same_position(const citation_comparison *self)
{
    return citation_is_part(self->wanted) && self->is_same_host && self->position == 2 &&
           compare_part(self->wanted, &self->found, CITE_ISSUE) >= 0;
}

/* A book has several ISBNs, so another ISBN is forgiven if the year agrees. */
static bool identifiers_conflict(const citation_comparison *self)
{
    const citation *wanted = self->wanted;
    const citation *found = &self->found;
    return compare_part(wanted, found, CITE_DOI) < 0 ||
           (!citation_is_part(wanted) && found->parts[CITE_ISBN] && self->years <= 0 &&
            citation_has_valid_number(wanted, CITE_ISBN)) ||
           (found->genre == GENRE_JOURNAL && compare_part(wanted, found, CITE_ISSN) < 0 &&
            citation_has_valid_number(wanted, CITE_ISSN));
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
    /* What has a person as its author is no journal, unless the journal's record names them. */
    bool is_journal = self->found.genre == GENRE_JOURNAL;
    bool is_other_genre = self->wanted->genre == GENRE_OTHER
                              ? is_journal && self->wanted->parts[CITE_AUTHOR] && self->authors <= 0
                              : (self->wanted->genre == GENRE_JOURNAL) != is_journal;
    return self->authors < 0 || self->bodies < 0 || self->years < 0 || is_other_genre ||
           identifiers_conflict(self) || is_published_elsewhere(self);
}

/* A link of our own has the whole title, so a title that fits only in part is another one. */
static bool has_title(const prepared_citation *prepared, title_fit fit)
{
    if (!prepared->cited.parts[CITE_RECORD])
        return fit >= FIT_MISSPELT;
    return fit == FIT_WHOLE || (fit == FIT_START && prepared->title.is_cut);
}

static match_kind match_by_description(const citation_comparison *self,
                                       const prepared_citation *prepared)
{
    bool is_titled = has_title(prepared, self->title);
    if (has_conflict(self))
        return MATCHES_NOTHING;
    if (is_same_position(self) && (is_titled || !prepared->title.text))
        return MATCHES_TITLE_AND_MORE;
    if (!is_titled)
        return MATCHES_NOTHING;
    bool is_by_author = self->authors > 0 || self->bodies > 0;
    if (self->title == FIT_MISSPELT)
        return MATCHES_SIMILAR;
    if (self->title == FIT_LONGER)
        return is_by_author && self->years > 0 ? MATCHES_MAIN_TITLE : MATCHES_SIMILAR;
    if (!is_by_author && !self->is_same_host && !is_distinctive(&prepared->title))
        return MATCHES_TITLE_ONLY;
    return self->title == FIT_WHOLE ? MATCHES_TITLE_AND_MORE : MATCHES_MAIN_TITLE;
}

static match_kind find_kind(const citation_comparison *self, const prepared_citation *prepared,
                            record *record)
{
    if (is_host(record, prepared, &self->found))
        return MATCHES_HOST;
    if (shares_other_identifier(record, self->wanted, &self->found))
        return MATCHES_IDENTIFIER;
    /* The volumes of a set may share an ISBN, and publishers have used some twice. */
    if (shares_isbn(record, self->wanted, &self->found))
        return self->title == FIT_NONE ? MATCHES_SIMILAR : MATCHES_IDENTIFIER;
    return match_by_description(self, prepared);
}

citation_match citation_match_record(const prepared_citation *prepared, record *record,
                                     bool is_named)
{
    const citation *wanted = &prepared->cited;
    citation_comparison self = {.wanted = wanted, .found = citation_of(record_marc(record))};
    const citation *found = &self.found;
    self.title = title_fit_record(&prepared->title, record);
    self.authors = compare_authors(record, wanted);
    self.bodies = compare_bodies(record, wanted);
    self.years = compare_years(wanted, found);
    self.position =
        compare_part(wanted, found, CITE_VOLUME) + compare_part(wanted, found, CITE_FIRST_PAGE);
    self.is_same_host =
        compare_part(wanted, found, CITE_ISSN) > 0 ||
        title_fit_text(record->arena, &prepared->host, found->parts[CITE_HOST]) >= FIT_MISSPELT;
    int score = (self.title == FIT_WHOLE) + self.authors + self.bodies + self.years +
                self.position + compare_part(wanted, found, CITE_DOI) +
                compare_part(wanted, found, CITE_OCLC);
    bool is_own = is_named && (has_title(prepared, self.title) ||
                               (!wanted->parts[CITE_TITLE] && !found->parts[CITE_TITLE]));
    return (citation_match){is_own ? MATCHES_OWN_RECORD : find_kind(&self, prepared, record),
                            self.title, score};
}
