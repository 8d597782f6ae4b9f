#include "gateway/resolver/citation_match.h"

#include "base/text/fold.h"
#include "base/text/identifier.h"
#include "base/text/text.h"
#include "records/marc/marc_text.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 2 * LONGEST_CITED };

static sought_title prepare_title(arena *arena, const char *text)
{
    return text ? (sought_title){text, title_form_of(arena, text)} : (sought_title){0};
}

sought_item likeness_prepare(arena *arena, const citation *wanted)
{
    citation brief = *wanted;
    for (citation_part part = 0; part < CITE_COUNT; part++)
        if (brief.parts[part] && g_utf8_strlen(brief.parts[part], -1) > LONGEST_COMPARED)
            brief.parts[part] =
                arena_take(arena, g_utf8_substring(brief.parts[part], 0, LONGEST_COMPARED));
    return (sought_item){brief, prepare_title(arena, brief.parts[CITE_TITLE]),
                         prepare_title(arena, brief.parts[CITE_HOST])};
}

static bool is_number(identifier id, const char *wanted)
{
    return wanted && id.value &&
           (g_ascii_strcasecmp(id.value, wanted) == 0 || g_strcmp0(id.variant, wanted) == 0);
}

/* Whether any of its ISBNs or ISSNs is that one. */
static bool has_number(record *record, const char *wanted)
{
    const marc_record *marc = record_marc(record);
    for (const marc_field *field = marc->fields; field && wanted; field = field->next)
        if (is_number(marc_identifier(marc, field), wanted))
            return true;
    return false;
}

/* Those that MARC has no field of its own for. */
static bool has_other_identifier(record *record, const citation *wanted)
{
    static const struct {
        citation_part part;
        const char *starts;
    } kinds[] = {{CITE_PMID, "pmid: ?|info:pmid/|\\(pmid\\)"},
                 {CITE_BIBCODE, "bibcode:|info:bibcode/|"},
                 {CITE_OAI, ""},
                 {CITE_URN, ".*/|"}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *value = wanted->parts[kinds[i].part];
        g_autofree char *escaped = value ? g_regex_escape_string(value, -1) : NULL;
        const char *shape =
            value ? arena_printf(record->arena, "^(?:%s)%s$", kinds[i].starts, escaped) : NULL;
        for (const dc_value *each = record_dc(record)->values[DC_IDENTIFIER]; shape && each;
             each = each->next)
            if (g_regex_match_simple(shape, each->text, G_REGEX_CASELESS, 0))
                return true;
    }
    const char *oai = wanted->parts[CITE_OAI];
    return oai && g_strcmp0(record->original.origin, oai) == 0;
}

/* 1 if both have it and agree, -1 if they differ, and 0 if either lacks it. */
static int compare(const citation *a, const citation *b, citation_part part)
{
    return !a->parts[part] || !b->parts[part]                        ? 0
           : g_ascii_strcasecmp(a->parts[part], b->parts[part]) == 0 ? 1
                                                                     : -1;
}

static title_likeness compare_titles(arena *arena, const sought_title *wanted, const char *found)
{
    if (!wanted->text || !found)
        return TITLES_DIFFER;
    /* A link holds only the start of a long one. */
    glong length = g_utf8_strlen(wanted->text, -1);
    if (length >= LONGEST_CITED - 1 && g_utf8_strlen(found, -1) > length)
        found = arena_take(arena, g_utf8_substring(found, 0, length));
    title_form one = wanted->form;
    title_form other = title_form_of(arena, found);
    return g_str_equal(one.letters, other.letters) && *one.letters ? TITLES_EQUAL
                                                                   : title_compare(&one, &other);
}

/* The best of its titles, which may be in several scripts. */
static title_likeness best_title(record *record, const sought_title *wanted)
{
    title_likeness best = compare_titles(record->arena, wanted, marc_title(record_marc(record)));
    for (const dc_value *each = record_dc(record)->values[DC_TITLE]; each; each = each->next) {
        title_likeness own = compare_titles(record->arena, wanted, each->text);
        best = MAX(best, own);
    }
    return best;
}

/* Of a name without a comma, the last word that is no initial. A Chinese one counts whole. */
static const char *surname_in(arena *arena, const citation *cited)
{
    const char *last = cited->parts[CITE_LAST_NAME];
    const char *name = last ? last : cited->parts[CITE_AUTHOR];
    if (fold_has_unspaced(name))
        return wording_of(arena, name, "");
    g_auto(GStrv) words = g_strsplit(wording_of(arena, name, "et al jr"), " ", -1);
    const char *surname = "";
    for (char **word = words; *word; word++)
        if (strlen(*word) > 2 || (**word && !*surname))
            surname = arena_printf(arena, " %s", *word);
    return surname;
}

bool likeness_of_name(arena *arena, const citation *wanted, const char *name)
{
    const char *words = wording_of(arena, name, "");
    return wording_is_within(surname_in(arena, wanted), words, OR_MISSPELT) ||
           (*words &&
            wording_is_within(words, wording_of(arena, wanted->parts[CITE_AUTHOR], ""), AS_SPELT));
}

static int compare_authors(record *record, const citation *wanted)
{
    int verdict = 0;
    for (dc_element element = DC_CREATOR; element <= DC_CONTRIBUTOR && wanted->parts[CITE_AUTHOR];
         element += DC_CONTRIBUTOR - DC_CREATOR)
        for (const dc_value *each = record_dc(record)->values[element]; each && verdict < 1;
             each = each->next)
            verdict = likeness_of_name(record->arena, wanted, each->text) ? 1 : -1;
    return verdict;
}

/* Many bodies have an "Annual report". */
static int compare_bodies(record *record, const citation *wanted)
{
    const marc_record *marc = record_marc(record);
    const char *body = wanted->parts[CITE_BODY];
    const char *one = body ? wording_of(record->arena, body, "") : NULL;
    int verdict = 0;
    for (const marc_field *field = marc->fields; one && field && verdict < 1; field = field->next) {
        const char *name =
            marc_is(field, "110") || marc_is(field, "710") ? marc_text(marc, field, "ab") : NULL;
        const char *other = name ? wording_of(record->arena, name, "") : NULL;
        if (other)
            verdict = wording_is_within(one, other, OR_ABBREVIATED) ||
                              wording_is_within(other, one, OR_ABBREVIATED)
                          ? 1
                          : -1;
    }
    return verdict;
}

/* A Chinese word is about two characters. */
static bool is_distinctive(const sought_title *title)
{
    return title->text && wording_count(title->form.words) >=
                              (size_t)DISTINCTIVE_WORDS * (fold_has_unspaced(title->text) ? 2 : 1);
}

/* An article may be online a year before its issue. Another year's book is another edition. */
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
    return has_number(record, wanted->parts[CITE_ISSN]) ||
           has_number(record, wanted->parts[CITE_EISSN]);
}

static bool is_host(record *record, const sought_item *sought, const citation *found)
{
    const citation *wanted = &sought->cited;
    if (!citation_is_part(wanted) || citation_is_part(found))
        return false;
    if (has_number(record, wanted->parts[CITE_ISBN]) ||
        (found->genre == GENRE_JOURNAL && has_issn(record, wanted)))
        return true;
    bool is_numbered =
        wanted->genre == GENRE_ARTICLE
            ? found->parts[CITE_ISSN] && (wanted->parts[CITE_ISSN] || wanted->parts[CITE_EISSN])
            : found->parts[CITE_ISBN] && wanted->parts[CITE_ISBN];
    return !is_numbered && (found->genre == GENRE_JOURNAL) == (wanted->genre == GENRE_ARTICLE) &&
           compare_years(wanted, found) >= 0 &&
           best_title(record, &sought->host) >= TITLES_SHORTENED;
}

static bool shares_number(record *record, const citation *wanted, const citation *found)
{
    if (compare(wanted, found, CITE_DOI) > 0 || compare(wanted, found, CITE_OCLC) > 0 ||
        compare(wanted, found, CITE_LCCN) > 0 || has_other_identifier(record, wanted))
        return true;
    return !citation_is_part(wanted) && !citation_is_part(found) &&
           (has_number(record, wanted->parts[CITE_ISBN]) ||
            (found->genre == GENRE_JOURNAL && wanted->genre != GENRE_BOOK &&
             has_issn(record, wanted)));
}

likeness likeness_of(const sought_item *sought, record *record, int *details)
{
    const citation *wanted = &sought->cited;
    citation found = citation_of(record_marc(record));
    title_likeness title = best_title(record, &sought->title);
    int authors = compare_authors(record, wanted);
    int bodies = compare_bodies(record, wanted);
    int years = compare_years(wanted, &found);
    int place = compare(wanted, &found, CITE_VOLUME) + compare(wanted, &found, CITE_FIRST_PAGE);
    *details = (title == TITLES_EQUAL) + authors + bodies + years + place +
               compare(wanted, &found, CITE_DOI) + compare(wanted, &found, CITE_OCLC);
    if (is_host(record, sought, &found))
        return LIKE_HOST;
    if (shares_number(record, wanted, &found))
        return LIKE_NUMBER;

    /* Without a title of its own, an article is known by its place. */
    bool is_same_host =
        compare(wanted, &found, CITE_ISSN) > 0 ||
        compare_titles(record->arena, &sought->host, found.parts[CITE_HOST]) >= TITLES_NEAR;
    bool is_placed = !wanted->parts[CITE_TITLE] && citation_is_part(wanted) && is_same_host &&
                     place == 2 && compare(wanted, &found, CITE_ISSUE) >= 0;
    bool is_other_kind = wanted->genre != GENRE_OTHER &&
                         (wanted->genre == GENRE_JOURNAL) != (found.genre == GENRE_JOURNAL);
    bool is_other_number = compare(wanted, &found, CITE_DOI) < 0 ||
                           (!citation_is_part(wanted) && wanted->parts[CITE_ISBN] &&
                            found.parts[CITE_ISBN] && years <= 0) ||
                           (found.genre == GENRE_JOURNAL && compare(wanted, &found, CITE_ISSN) < 0);
    /* Many articles are called "Editorial". */
    bool is_elsewhere =
        citation_is_part(wanted) && authors <= 0 &&
        (place < 0 || (!is_same_host && (wanted->parts[CITE_HOST] || wanted->parts[CITE_ISSN])));
    bool is_like = (title >= TITLES_NEAR || is_placed) && authors >= 0 && years >= 0 &&
                   !is_other_kind && !is_other_number && !is_elsewhere && bodies >= 0;
    bool is_vouched_for =
        authors > 0 || bodies > 0 || is_same_host || is_distinctive(&sought->title);
    return !is_like ? UNLIKE : is_vouched_for ? LIKE_TITLE : LIKE_NAMESAKE;
}
