#include "records/match/match.h"

#include "records/match/evidence.h"
#include "records/match/title_notes.h"

#include <string.h>

/* A title with at most one word that is not among these comes back in every issue. */
#define RECURRING_WORDS                                                                            \
    " s book guest editorial editor editors introduction preface foreword review reviews message " \
    "letter "                                                                                      \
    "letters news notes column index contents announcement announcements obituary report "         \
    "uvod uvodnik uvodem recenze zpravy vorwort"

#define SCATTER G_GUINT64_CONSTANT(0x9E3779B97F4A7C15)

enum { BY_IDENTIFIER = 100, SHORTEST_OWN_NUMBER = 4 };
enum { KEY_LETTERS = 12, KEY_NAMES = 3 };

static const char *const identifier_reasons[ID_KINDS] = {
    [ID_DOI] = "same DOI",   [ID_URN] = "same URN",   [ID_OCLC] = "same OCLC number",
    [ID_LCCN] = "same LCCN", [ID_ISBN] = "same ISBN", [ID_ISSN] = "same ISSN",
};

static bool is_forbidden(const evidence *e)
{
    bool is_other_edition =
        e->edition == CONFLICT && !(e->assumes_edition && e->ids[ID_OCLC] == AGREE);
    return e->kind == CONFLICT || e->carrier == CONFLICT || is_other_edition ||
           e->part == CONFLICT || e->scale == CONFLICT || e->volume == CONFLICT ||
           e->ids[ID_DOI] == CONFLICT || e->other_detail;
}

/* Numbers get copied to the wrong record, a set's ISBN to all its volumes, and a book's to its
 * later editions. */
static bool description_allows(const evidence *e, id_kind kind, bibliographic_level level)
{
    bool is_reused = kind == ID_ISBN || (kind == ID_LCCN && level != LEVEL_SERIAL);
    bool may_be_other_volume =
        e->extent != AGREE && (e->numbering == CONFLICT || e->title == TITLES_OVERLAP);
    if ((is_reused && (e->years_apart > 1 || may_be_other_volume)) ||
        (e->first_page == CONFLICT && e->title < TITLES_NEAR))
        return false;
    if (e->extent == CONFLICT &&
        (e->year == CONFLICT || e->title != TITLES_EQUAL || e->numbering == CONFLICT))
        return false;
    if (e->other_scripts)
        return e->year == AGREE && e->numbering != CONFLICT;
    if (e->title == TITLES_OVERLAP || e->title == TITLES_CONTAINED)
        return e->names != CONFLICT && e->numbering != CONFLICT &&
               (e->year != CONFLICT || kind == ID_ISSN);
    return e->title >= TITLES_NEAR;
}

static bool description_conflicts(const evidence *e)
{
    return e->names == CONFLICT || (e->bodies == CONFLICT && e->names != AGREE) ||
           e->extent == CONFLICT || e->numbering == CONFLICT || e->own_number == CONFLICT ||
           e->language == CONFLICT || e->first_page == CONFLICT || e->ids[ID_ISBN] == CONFLICT ||
           e->ids[ID_ISSN] == CONFLICT || e->ids[ID_LCCN] == CONFLICT || e->occasion == CONFLICT ||
           e->link == CONFLICT;
}

static size_t fewest_words(const profile *a, const profile *b)
{
    return MIN(wording_count(a->titles[0].words), wording_count(b->titles[0].words));
}

static bool recurs(const profile *self)
{
    const char *words = self->titles[0].words;
    size_t generic = wording_shared(words, RECURRING_WORDS, AS_SPELT);
    return generic > 0 && generic + 1 >= wording_count(words);
}

static bool recurring_parts_match(const profile *a, const evidence *e)
{
    if (e->title != TITLES_EQUAL || !e->same_names)
        return false;
    return e->issue == AGREE ||
           (wording_count(a->surnames) > 1 && e->host != CONFLICT && e->month != CONFLICT);
}

/* One index titles a review "TITLE: book review", and another "TITLE, by AUTHOR". */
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
        return wording_count(book->str) >= DISTINCTIVE_WORDS &&
               strstr(other->words, g_string_append(book, forms[i].by)->str);
    }
    return false;
}

/* For articles and chapters. */
static bool parts_match(const profile *a, const profile *b, const evidence *e)
{
    if (e->title == TITLES_DIFFER)
        return false;
    /* The year of an issue and that of its going online can differ. */
    if (e->volume == AGREE && e->first_page == AGREE)
        return e->years_apart <= 1 && (e->names == AGREE || e->title >= TITLES_SHORTENED);
    if (e->year != AGREE || e->issue == CONFLICT)
        return false;

    size_t words = fewest_words(a, b);
    if (recurs(a) || recurs(b))
        return recurring_parts_match(a, e);
    if (e->names == AGREE && e->host == AGREE && e->month != CONFLICT &&
        (names_reviewed_book(a->titles, b->titles) || names_reviewed_book(b->titles, a->titles)))
        return true;
    switch (e->title) {
    case TITLES_EQUAL:
        /* An unsigned column comes back every month. */
        return e->shares_a_name ||
               (e->month != CONFLICT && (e->volume == AGREE || words >= UNMISTAKABLE_WORDS));
    case TITLES_SHORTENED:
    case TITLES_NEAR:
        return e->names == AGREE || (e->shares_a_name && words >= UNMISTAKABLE_WORDS);
    case TITLES_CONTAINED:
        if (words >= UNMISTAKABLE_WORDS)
            return e->names == AGREE || !*a->surnames || !*b->surnames;
        return e->same_names && words + wording_count(a->surnames) >= DISTINCTIVE_WORDS;
    default:
        return false;
    }
}

static bool wholes_match(const profile *a, const profile *b, const evidence *e)
{
    if (e->title == TITLES_DIFFER || e->year == CONFLICT || e->edition_in_doubt ||
        (e->publisher == CONFLICT && e->own_number != AGREE))
        return false;
    bool by_name = e->names == AGREE || e->bodies == AGREE;
    bool by_number = e->own_number == AGREE && strlen(a->own_numbers) > SHORTEST_OWN_NUMBER;
    int support = by_name + by_number + (e->extent == AGREE) + (e->publisher == AGREE) +
                  (e->numbering == AGREE);
    /* Many reports of one agency differ in a word of the title, and in little else. */
    bool is_pinned = (by_number && a->type != 'a') || (a->pages && a->pages == b->pages);
    /* So do the catalogues of one gallery, in their subtitles. */
    if (e->title == TITLES_OVERLAP && !by_number)
        return false;
    if (e->title < TITLES_SHORTENED)
        return e->names == AGREE && is_pinned && support >= (e->year == AGREE ? 2 : 3);
    if (!a->year && !b->year && e->title == TITLES_EQUAL)
        return by_name && support >= (is_pinned ? 2 : 3);
    if (e->year != AGREE)
        return is_pinned && support >= 3;
    if (e->title == TITLES_SHORTENED)
        return support >= 2;
    return by_name || support >= (fewest_words(a, b) >= DISTINCTIVE_WORDS ? 1 : 2);
}

static bool is_part(const profile *self)
{
    return self->level == LEVEL_PART || (!self->level && *self->host);
}

/* An erratum or a reply repeats the title of its article, and may share its DOI or its page. */
static bool one_responds(const profile *a, const profile *b, const evidence *e)
{
    return (is_part(a) || is_part(b)) && e->title != TITLES_DIFFER && e->title != TITLES_EQUAL &&
           title_notes_responses_differ(a->titles[0].words, b->titles[0].words);
}

/* Whether just one has a translated title, and both start on one page. It takes sketches too. */
static bool may_be_translated(const profile *a, const profile *b)
{
    return a->title_count > 0 && b->title_count > 0 &&
           a->titles[0].is_translation != b->titles[0].is_translation && a->is_complete &&
           b->is_complete && is_part(a) && is_part(b) && *a->first_page &&
           g_str_equal(a->first_page, b->first_page);
}

static bool has_several_pages(const profile *self)
{
    return *self->last_page && !g_str_equal(self->first_page, self->last_page);
}

/* MEDLINE writes 169-78 for 169-178. */
static bool last_pages_conflict(const char *a, const char *b)
{
    return *a && *b && !g_str_has_suffix(a, b + 1) && !g_str_has_suffix(b, a + 1);
}

/* The titles cannot be compared, so the place decides. One page is not enough for that, since it
 * may hold several abstracts by one author. */
static bool is_translated_twin(const profile *a, const profile *b, const evidence *e)
{
    return may_be_translated(a, b) && e->host == AGREE && e->volume == AGREE &&
           e->issue != CONFLICT && e->years_apart <= 1 && e->names == AGREE &&
           (has_several_pages(a) || has_several_pages(b)) &&
           !last_pages_conflict(a->last_page, b->last_page) &&
           title_notes_is_clear_response(a->titles[0].words) ==
               title_notes_is_clear_response(b->titles[0].words);
}

verdict match_compare(const profile *a, const profile *b)
{
    evidence e = evidence_of(a, b);
    if (is_forbidden(&e) || one_responds(a, b, &e))
        return (verdict){.forbidden = true};

    int strength = 4 * (int)e.title + e.same_names + (e.names == AGREE) + (e.year == AGREE) +
                   (e.extent == AGREE) + (e.publisher == AGREE) + (e.first_page == AGREE) +
                   (e.host == AGREE);
    for (id_kind kind = 0; kind < ID_KINDS; kind++)
        if (e.ids[kind] == AGREE && description_allows(&e, kind, MAX(a->level, b->level)))
            return (verdict){BY_IDENTIFIER + strength, false, identifier_reasons[kind]};

    if (e.title == TITLES_DIFFER && is_translated_twin(a, b, &e))
        return (verdict){strength, false, "translated title; same journal, pages and names"};
    if (description_conflicts(&e))
        return (verdict){.forbidden = true};
    if (!(is_part(a) || is_part(b) ? parts_match : wholes_match)(a, b, &e))
        return (verdict){.forbidden = e.years_apart > 1 || (e.title == TITLES_DIFFER &&
                                                            !e.other_scripts && e.extent != AGREE)};
    if (e.first_page == AGREE && e.volume == AGREE)
        return (verdict){strength, false, "same title, volume and page"};
    bool by_name = (e.shares_a_name || e.bodies == AGREE) && e.year == AGREE;
    return (verdict){strength, false,
                     by_name ? "same title, names and year" : "same title and details"};
}

bool match_is_possible(const profile *a, const profile *b)
{
    for (size_t i = 0; i < a->id_count; i++)
        for (size_t j = 0; j < b->id_count; j++)
            if (g_str_equal(a->ids[i].value, b->ids[j].value))
                return true;
    for (size_t i = 0; i < a->title_count; i++)
        for (size_t j = 0; j < b->title_count; j++)
            if (title_compare(&a->titles[i], &b->titles[j]) != TITLES_DIFFER)
                return true;
    return may_be_translated(a, b);
}

static guint hash(guint seed, const char *text, size_t length)
{
    guint64 sum = seed;
    guint64 eight;
    for (; length >= sizeof eight; length -= sizeof eight, text += sizeof eight) {
        memcpy(&eight, text, sizeof eight);
        sum = (sum ^ sum >> 32 ^ GUINT64_FROM_LE(eight)) * SCATTER;
    }
    for (; length > 0; length--)
        sum = (sum ^ sum >> 32 ^ (guchar)*text++) * SCATTER;
    return (guint)((sum ^ sum >> 32) * SCATTER >> 32) + 1;
}

static guint hash_all(guint seed, const char *text)
{
    return hash(seed, text, strlen(text));
}

/* The ends of a title find those that are shortened, or have a slip. */
static guint *add_title_keys(const profile *self, const title_form *title, guint *keys)
{
    size_t length = strlen(title->letters);
    guint whole = hash_all(self->year, title->letters);
    if (self->is_complete)
        *keys++ = hash_all(hash_all(hash(whole + self->pages, self->surnames,
                                         strnlen(self->surnames, KEY_LETTERS)),
                                    self->bodies),
                           self->numbering);
    *keys++ = whole;
    if (title->main_length < length)
        *keys++ = hash(self->year, title->letters, title->main_length);
    if (self->pages)
        *keys++ = hash(~(guint)self->pages, title->letters, title->main_length);
    if (length > KEY_LETTERS) {
        *keys++ = hash(3 * self->year, title->letters, KEY_LETTERS);
        *keys++ = hash_all(5 * self->year, title->letters + length - KEY_LETTERS);
    }
    return keys;
}

guint match_title_key(const profile *profile)
{
    return hash_all(profile->year, profile->title_count > 0 ? profile->titles[0].letters : "");
}

/* The narrowest come first. */
size_t match_keys(const profile *profile, guint keys[MAX_MATCH_KEYS])
{
    guint *next = keys;
    for (size_t i = 0; i < profile->id_count; i++)
        *next++ = hash_all(profile->ids[i].kind, profile->ids[i].value);
    if (profile->is_complete && *profile->volume && *profile->first_page)
        *next++ = hash_all(hash_all(ID_KINDS, profile->volume), profile->first_page);
    if (*profile->own_numbers)
        *next++ =
            hash(ID_KINDS + 1, profile->own_numbers + 1, strcspn(profile->own_numbers + 1, " "));
    for (size_t i = 0; i < profile->title_count; i++)
        next = add_title_keys(profile, &profile->titles[i], next);

    const char *name = profile->is_complete ? profile->surnames : "";
    for (int i = 0; i < KEY_NAMES && *name && is_part(profile); i++, name += strcspn(name, " ")) {
        name++;
        *next++ = hash(7 * profile->year, name, strcspn(name, " "));
    }
    return next - keys;
}
