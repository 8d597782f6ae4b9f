/* The rules that turn the comparison of two profiles into a decision. match_compare() applies them
 * in order: what forbids a match, then shared identifiers, then the description. */
#include "records/match/match.h"

#include "records/match/comparison.h"
#include "records/match/title_notes.h"

#include <string.h>

/* A title that has at most one word besides these, such as "Editor's notes", comes back in every
 * issue of a journal. */
#define RECURRING_WORDS                                                                            \
    " s book guest editorial editor editors introduction preface foreword review reviews message " \
    "letter "                                                                                      \
    "letters news notes column index contents announcement announcements obituary report "         \
    "uvod uvodnik uvodem recenze zpravy vorwort"

/* A match by an identifier is stronger than any match by description. */
enum { IDENTIFIER_STRENGTH = 100 };

/* A publisher's number with fewer characters, such as "12", is shared by chance. */
enum { SHORTEST_OWN_NUMBER = 4 };

static const char *const identifier_reasons[ID_KINDS] = {
    [ID_DOI] = "same DOI",   [ID_URN] = "same URN",   [ID_OCLC] = "same OCLC number",
    [ID_LCCN] = "same LCCN", [ID_ISBN] = "same ISBN", [ID_ISSN] = "same ISSN",
};

/* No shared identifier outweighs these differences: volume 1 and volume 2 are not merged, even with
 * one ISBN. The exception is a record that names no edition, which may be the "2nd ed." if it has
 * that edition's OCLC number. */
static bool is_forbidden(const profile_comparison *cmp)
{
    bool is_other_edition =
        cmp->edition == CONFLICT && !(cmp->assumes_edition && cmp->ids[ID_OCLC] == AGREE);
    return cmp->kind == CONFLICT || cmp->carrier == CONFLICT || is_other_edition ||
           cmp->part == CONFLICT || cmp->scale == CONFLICT || cmp->volume == CONFLICT ||
           cmp->ids[ID_DOI] == CONFLICT || cmp->differ_in_title_detail;
}

/* Whether the descriptions are close enough to believe a shared identifier. Numbers get copied to
 * the wrong record, so "Salt marshes" and "Peat bogs" do not match by one ISBN. A set's ISBN is
 * given to all its volumes, and a book's to its later editions, so with one ISBN the years 2000 and
 * 2001 match, but 2000 and 2010 do not. */
static bool description_allows(const profile_comparison *cmp, id_kind kind,
                               bibliographic_level level)
{
    bool is_reused = kind == ID_ISBN || (kind == ID_LCCN && level != LEVEL_SERIAL);
    bool may_be_other_volume =
        cmp->extent != AGREE && (cmp->numbering == CONFLICT || cmp->title == TITLES_OVERLAP);
    if ((is_reused && (cmp->years_apart > 1 || may_be_other_volume)) ||
        (cmp->first_page == CONFLICT && cmp->title < TITLES_NEAR))
        return false;
    if (cmp->extent == CONFLICT &&
        (cmp->year == CONFLICT || cmp->title != TITLES_EQUAL || cmp->numbering == CONFLICT))
        return false;
    if (cmp->titles_in_other_scripts)
        return cmp->year == AGREE && cmp->numbering != CONFLICT;
    if (cmp->title == TITLES_OVERLAP || cmp->title == TITLES_CONTAINED)
        return cmp->names != CONFLICT && cmp->numbering != CONFLICT &&
               (cmp->year != CONFLICT || kind == ID_ISSN);
    return cmp->title >= TITLES_NEAR;
}

/* These differences keep records apart unless they share an identifier. An example is "Salt" with
 * 320 pages and "Salt" with 96. */
static bool description_conflicts(const profile_comparison *cmp)
{
    return cmp->names == CONFLICT || (cmp->bodies == CONFLICT && cmp->names != AGREE) ||
           cmp->extent == CONFLICT || cmp->numbering == CONFLICT ||
           cmp->publisher_number == CONFLICT || cmp->language == CONFLICT ||
           cmp->first_page == CONFLICT || cmp->ids[ID_ISBN] == CONFLICT ||
           cmp->ids[ID_ISSN] == CONFLICT || cmp->ids[ID_LCCN] == CONFLICT ||
           cmp->event_date == CONFLICT || cmp->link == CONFLICT;
}

static size_t fewest_words(const match_profile *a, const match_profile *b)
{
    return MIN(word_list_count(a->titles[0].words), word_list_count(b->titles[0].words));
}

static bool has_recurring_title(const match_profile *self)
{
    const char *words = self->titles[0].words;
    size_t generic = word_list_count_shared(words, RECURRING_WORDS, AS_SPELT);
    return generic > 0 && generic + 1 >= word_list_count(words);
}

/* Two records of an "Editorial" need the same authors and the same issue. With several authors, it
 * is enough that neither the journal nor the month differs. */
static bool recurring_parts_match(const match_profile *a, const profile_comparison *cmp)
{
    if (cmp->title != TITLES_EQUAL || !cmp->same_names)
        return false;
    return cmp->issue == AGREE ||
           (word_list_count(a->surnames) > 1 && cmp->host != CONFLICT && cmp->month != CONFLICT);
}

/* Whether `other` is the same review as `review` in another index's style. One index writes
 * "Salt marshes of Europe: book review", and another "Salt marshes of Europe, by Karel Roe". */
static bool names_reviewed_book(const title_form *other, const title_form *review)
{
    static const struct {
        const char *label;
        const char *by;
    } forms[] = {{" book review", " by "},
                 {" recenze", " od "},
                 {" rezension", " von "},
                 {" compte rendu", " par "}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (!strstr(review->words, forms[i].label))
            continue;
        g_autoptr(GString) book = g_string_new(review->words);
        g_string_replace(book, forms[i].label, "", 1);
        return word_list_count(book->str) >= DISTINCTIVE_WORDS &&
               strstr(other->words, g_string_append(book, forms[i].by)->str);
    }
    return false;
}

/* Matches articles and chapters by their descriptions. The same volume and first page nearly settle
 * it. Without those, the less alike the titles are, the more the names must agree. */
static bool parts_match(const match_profile *a, const match_profile *b,
                        const profile_comparison *cmp)
{
    if (cmp->title == TITLES_DIFFER)
        return false;
    /* An article can go online in the year before that of its issue. */
    if (cmp->volume == AGREE && cmp->first_page == AGREE)
        return cmp->years_apart <= 1 && (cmp->names == AGREE || cmp->title >= TITLES_SHORTENED);
    if (cmp->year != AGREE || cmp->issue == CONFLICT)
        return false;

    size_t words = fewest_words(a, b);
    if (has_recurring_title(a) || has_recurring_title(b))
        return recurring_parts_match(a, cmp);
    if (cmp->names == AGREE && cmp->host == AGREE && cmp->month != CONFLICT &&
        (names_reviewed_book(a->titles, b->titles) || names_reviewed_book(b->titles, a->titles)))
        return true;
    switch (cmp->title) {
    case TITLES_EQUAL:
        /* Without a shared name, it may be an unsigned column that comes back every month. */
        return cmp->shares_a_name ||
               (cmp->month != CONFLICT && (cmp->volume == AGREE || words >= UNMISTAKABLE_WORDS));
    case TITLES_SHORTENED:
    case TITLES_NEAR:
        return cmp->names == AGREE || (cmp->shares_a_name && words >= UNMISTAKABLE_WORDS);
    case TITLES_CONTAINED:
        if (words >= UNMISTAKABLE_WORDS)
            return cmp->names == AGREE || !*a->surnames || !*b->surnames;
        return cmp->same_names && words + word_list_count(a->surnames) >= DISTINCTIVE_WORDS;
    default:
        return false;
    }
}

/* Matches books and other whole items by their descriptions. The less alike the titles are, the
 * more details must support them. With the same title and year, the author is enough. If one title
 * lacks the subtitle, two details are needed, such as the author and the extent. With a typo in the
 * title, the author and the exact number of pages are needed. */
static bool wholes_match(const match_profile *a, const match_profile *b,
                         const profile_comparison *cmp)
{
    if (cmp->title == TITLES_DIFFER || cmp->year == CONFLICT || cmp->edition_in_doubt ||
        (cmp->publisher == CONFLICT && cmp->publisher_number != AGREE))
        return false;
    bool by_name = cmp->names == AGREE || cmp->bodies == AGREE;
    bool by_number = cmp->publisher_number == AGREE && strlen(a->own_numbers) > SHORTEST_OWN_NUMBER;
    int support = by_name + by_number + (cmp->extent == AGREE) + (cmp->publisher == AGREE) +
                  (cmp->numbering == AGREE);
    /* Many reports of one agency differ in one word of the title, such as "Iran" and "Iraq", and in
     * little else. So titles that differ need a detail that is exactly the same. */
    bool has_exact_detail = (by_number && a->type != 'a') || (a->pages && a->pages == b->pages);
    /* The catalogues of one gallery differ only in their subtitles, as "Art abroad: Paris" and
     * "Art abroad: Sofia" do. */
    if (cmp->title == TITLES_OVERLAP && !by_number)
        return false;
    if (cmp->title < TITLES_SHORTENED)
        return cmp->names == AGREE && has_exact_detail && support >= (cmp->year == AGREE ? 2 : 3);
    if (!a->year && !b->year && cmp->title == TITLES_EQUAL)
        return by_name && support >= (has_exact_detail ? 2 : 3);
    if (cmp->year != AGREE)
        return has_exact_detail && support >= 3;
    if (cmp->title == TITLES_SHORTENED)
        return support >= 2;
    return by_name || support >= (fewest_words(a, b) >= DISTINCTIVE_WORDS ? 1 : 2);
}

/* "Erratum: Salt marshes" repeats the title of its article, and may share its DOI or its page. */
static bool one_is_response(const match_profile *a, const match_profile *b,
                            const profile_comparison *cmp)
{
    return (profile_is_part(a) || profile_is_part(b)) && cmp->title != TITLES_DIFFER &&
           cmp->title != TITLES_EQUAL &&
           title_notes_responses_differ(a->titles[0].words, b->titles[0].words);
}

/* The pages of one site may all have the title, author and DOI of its template. So documents with
 * different bytes need one address, or else different hosts and a shared DOI or URN. */
static bool are_other_documents(const match_profile *a, const match_profile *b,
                                const profile_comparison *cmp)
{
    return a->checksum && b->checksum && cmp->link != AGREE &&
           (cmp->link == CONFLICT || (cmp->ids[ID_DOI] != AGREE && cmp->ids[ID_URN] != AGREE));
}

/* Whether exactly one of two articles has a translated title, and both start on the same page. The
 * profiles may be partial. */
static bool may_be_translated(const match_profile *a, const match_profile *b)
{
    return a->title_count > 0 && b->title_count > 0 &&
           a->titles[0].is_translation != b->titles[0].is_translation && a->is_complete &&
           b->is_complete && profile_is_part(a) && profile_is_part(b) && *a->first_page &&
           g_str_equal(a->first_page, b->first_page);
}

static bool has_several_pages(const match_profile *self)
{
    return *self->last_page && !g_str_equal(self->first_page, self->last_page);
}

/* MEDLINE writes 169-78 for 169-178. */
static bool last_pages_conflict(const char *a, const char *b)
{
    return *a && *b && !g_str_has_suffix(a, b + 1) && !g_str_has_suffix(b, a + 1);
}

/* Matches "[The immune response to salt]" with "Die Immunantwort auf Salz". The titles cannot be
 * compared, so the journal, the volume, the pages and the names decide. A single page is not
 * enough, since it may hold several abstracts by one author. */
static bool is_translation_of_other(const match_profile *a, const match_profile *b,
                                    const profile_comparison *cmp)
{
    return may_be_translated(a, b) && cmp->host == AGREE && cmp->volume == AGREE &&
           cmp->issue != CONFLICT && cmp->years_apart <= 1 && cmp->names == AGREE &&
           (has_several_pages(a) || has_several_pages(b)) &&
           !last_pages_conflict(a->last_page, b->last_page) &&
           title_notes_is_clear_response(a->titles[0].words) ==
               title_notes_is_clear_response(b->titles[0].words);
}

/* Of several hits that a record matches, it joins the one with the highest strength. */
static int strength_of(const profile_comparison *cmp)
{
    return 4 * (int)cmp->title + cmp->same_names + (cmp->names == AGREE) + (cmp->year == AGREE) +
           (cmp->extent == AGREE) + (cmp->publisher == AGREE) + (cmp->first_page == AGREE) +
           (cmp->host == AGREE);
}

/* Records that do not match may still be joined by a third that matches both, unless they are as
 * far apart as this. */
static bool are_far_apart(const profile_comparison *cmp)
{
    return cmp->years_apart > 1 ||
           (cmp->title == TITLES_DIFFER && !cmp->titles_in_other_scripts && cmp->extent != AGREE);
}

static const char *description_reason(const profile_comparison *cmp)
{
    if (cmp->first_page == AGREE && cmp->volume == AGREE)
        return "same title, volume and page";
    bool by_name = (cmp->shares_a_name || cmp->bodies == AGREE) && cmp->year == AGREE;
    return by_name ? "same title, names and year" : "same title and details";
}

match_result match_compare(const match_profile *a, const match_profile *b)
{
    profile_comparison cmp = profiles_compare(a, b);
    if (is_forbidden(&cmp) || one_is_response(a, b, &cmp) || are_other_documents(a, b, &cmp))
        return (match_result){.forbidden = true};

    int strength = strength_of(&cmp);
    for (id_kind kind = 0; kind < ID_KINDS; kind++)
        if (cmp.ids[kind] == AGREE && description_allows(&cmp, kind, MAX(a->level, b->level)))
            return (match_result){IDENTIFIER_STRENGTH + strength, false, identifier_reasons[kind]};

    if (cmp.title == TITLES_DIFFER && is_translation_of_other(a, b, &cmp))
        return (match_result){strength, false, "translated title; same journal, pages and names"};
    if (description_conflicts(&cmp))
        return (match_result){.forbidden = true};
    bool are_parts = profile_is_part(a) || profile_is_part(b);
    if (are_parts ? parts_match(a, b, &cmp) : wholes_match(a, b, &cmp))
        return (match_result){strength, false, description_reason(&cmp)};
    return (match_result){.forbidden = are_far_apart(&cmp)};
}

static bool titles_are_similar(title_form *a, title_form *b, title_similarity least, arena *arena)
{
    if (!(least >= TITLES_SHORTENED ? title_may_be_shortened : title_may_be_similar)(a, b))
        return false;
    title_form_complete(a, arena);
    title_form_complete(b, arena);
    return title_compare(a, b) >= least;
}

/* Gives how similar their titles must be for a match by description, as far as partial profiles
 * show; or TITLES_DIFFER if no titles would do. It follows description_conflicts() and
 * wholes_match(). */
static title_similarity similarity_needed(const match_profile *a, const match_profile *b)
{
    if (profile_is_part(a) || profile_is_part(b))
        return TITLES_OVERLAP;
    if (a->year && b->year && a->year != b->year)
        return TITLES_DIFFER;
    agreement by_number = profiles_compare_own_numbers(a, b);
    return by_number == CONFLICT                                      ? TITLES_DIFFER
           : by_number == AGREE || (a->pages && a->pages == b->pages) ? TITLES_OVERLAP
                                                                      : TITLES_SHORTENED;
}

bool match_is_possible(match_profile *a, match_profile *b, arena *arena)
{
    for (size_t i = 0; i < a->id_count; i++)
        for (size_t j = 0; j < b->id_count; j++)
            if (g_str_equal(a->ids[i].value, b->ids[j].value))
                return true;
    title_similarity least = similarity_needed(a, b);
    for (size_t i = 0; i < a->title_count && least != TITLES_DIFFER; i++)
        for (size_t j = 0; j < b->title_count; j++)
            if (titles_are_similar(&a->titles[i], &b->titles[j], least, arena))
                return true;
    return may_be_translated(a, b);
}
