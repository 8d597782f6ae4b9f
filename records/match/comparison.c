#include "records/match/comparison.h"

#include "base/for_each.h"

#include <stdlib.h>
#include <string.h>

/* Page counts may differ by one in 25, but by no more than 4: 320 agrees with 324, but 20 does not
 * agree with 21. */
enum { PAGE_TOLERANCE_DIVISOR = 25, MOST_PAGE_DIFFERENCE = 4 };

static agreement agreement_of(bool both_known, bool same)
{
    return !both_known ? UNKNOWN : same ? AGREE : CONFLICT;
}

static agreement compare_values(int a, int b)
{
    return agreement_of(a && b, a == b);
}

static agreement compare_texts(const char *a, const char *b)
{
    return agreement_of(*a && *b, g_str_equal(a, b));
}

/* Texts in two scripts, such as "Liu" and "刘", neither agree nor conflict. */
static bool are_comparable(const char *a, const char *b)
{
    return *a && *b && g_str_is_ascii(a) == g_str_is_ascii(b);
}

static agreement share_a_word(const char *a, const char *b, word_tolerance tolerance)
{
    return word_list_count_shared(a, b, tolerance) > 0 ? AGREE
                                                       : agreement_of(are_comparable(a, b), false);
}

static agreement one_within_other(const char *a, const char *b, word_tolerance tolerance)
{
    bool within = word_list_is_within(a, b, tolerance) || word_list_is_within(b, a, tolerance);
    return agreement_of(*a && *b && (within || are_comparable(a, b)), within);
}

/* Whether either part of one name holds the surname of the other. A name that is not inverted, such
 * as "Jane Doe", has all its words in `forenames`. */
static bool has_surname_of(const personal_name *one, const personal_name *other)
{
    return word_list_is_within(other->surname, one->forenames, OR_MISSPELT) ||
           (one->family && word_list_is_within(other->surname, one->family, OR_MISSPELT));
}

/* "Doe, J." and "Jane Doe" could be "Doe, Jane", but "Čapek, Josef" could not be "Čapek, Karel". */
static bool may_be_same_person(const personal_name *a, const personal_name *b)
{
    if (!a->family || !b->family)
        return has_surname_of(b, a);
    if (word_list_is_within(a->surname, b->family, OR_MISSPELT))
        return !are_comparable(a->forenames, b->forenames) ||
               word_list_count_shared(a->forenames, b->forenames, AS_FORENAME) > 0;
    /* One name may have been inverted at the wrong place, as "Jane, Doe" for "Doe, Jane". */
    return has_surname_of(b, a) && has_surname_of(a, b);
}

static size_t count_shared_persons(const match_profile *a, const match_profile *b)
{
    size_t count = 0;
    for (const personal_name *one = a->persons; one; one = one->next) {
        const personal_name *other = b->persons;
        while (other && !may_be_same_person(one, other))
            other = other->next;
        count += other != NULL;
    }
    return count;
}

/* Catalogues differ in how many names they give. So the names agree if more than half of either
 * record's persons are in the other, as with "Doe" and "Doe; Roe; Poe". They conflict only if no
 * person is shared. */
static void compare_names(profile_comparison *cmp, const match_profile *a, const match_profile *b)
{
    size_t of_a = count_shared_persons(a, b);
    size_t of_b = count_shared_persons(b, a);
    cmp->shares_a_name = of_a + of_b > 0;
    cmp->same_names = cmp->shares_a_name && of_a == word_list_count(a->surnames) &&
                      of_b == word_list_count(b->surnames);
    if (2 * of_a > word_list_count(a->surnames) || 2 * of_b > word_list_count(b->surnames))
        cmp->names = AGREE;
    else
        cmp->names =
            agreement_of(!cmp->shares_a_name && are_comparable(a->surnames, b->surnames), false);
}

/* If both records have a title in a script other than Latin, those titles decide. 权利 and 权力 are
 * different words, though both are romanised as "Quan li". */
static void compare_titles(profile_comparison *cmp, const match_profile *a, const match_profile *b)
{
    title_similarity by_script[2] = {TITLES_DIFFER, TITLES_DIFFER};
    bool have_originals = false;
    cmp->titles_in_other_scripts = a->title_count > 0 && b->title_count > 0;
    FOR_EACH_IN (const title_form, one, a->titles, a->title_count) {
        FOR_EACH_IN (const title_form, other, b->titles, b->title_count) {
            bool are_originals = !one->is_latin && !other->is_latin;
            title_similarity similarity = title_compare(one, other);
            by_script[are_originals] = MAX(by_script[are_originals], similarity);
            cmp->differ_in_title_detail |=
                similarity == TITLES_DIFFER && title_differs_only_in_detail(one, other);
            have_originals |= are_originals;
            cmp->titles_in_other_scripts &= one->is_latin != other->is_latin;
        }
    }
    cmp->title = by_script[have_originals];
    cmp->differ_in_title_detail &= cmp->title == TITLES_DIFFER;
}

static agreement compare_int64(const match_profile *a, const match_profile *b, id_kind kind)
{
    agreement result = UNKNOWN;
    for (size_t i = 0; i < a->id_count; i++)
        for (size_t j = 0; j < b->id_count && a->ids[i].kind == kind; j++)
            if (b->ids[j].kind == kind && result != AGREE)
                result = compare_texts(a->ids[i].value, b->ids[j].value);
    return result;
}

static agreement compare_editions(const match_profile *a, const match_profile *b)
{
    /* Editions without numbers may still differ, as "American ed." and "British ed." do. */
    if (a->edition == b->edition && *a->edition_words && *b->edition_words)
        return one_within_other(a->edition_words, b->edition_words, OR_ABBREVIATED);
    return compare_values(a->edition, b->edition);
}

static bool has_unknown_edition(const match_profile *self)
{
    return self->edition != REVISED_EDITION && *self->edition_words;
}

/* Publishers agree if they share a word, as "Odeon" and "Odeon Praha" do. Each Chinese character
 * counts as a word and is often shared by chance, so there one name must have all the characters of
 * the other. */
static agreement compare_publishers(const char *a, const char *b)
{
    return (g_str_is_ascii(a) || g_str_is_ascii(b) ? share_a_word
                                                   : one_within_other)(a, b, OR_ABBREVIATED);
}

/* Links count only if they are to one host. example.org/1.pdf and example.org/2.pdf are two
 * documents, but a link to another host may be to a copy. */
static agreement compare_links(const char *a, const char *b)
{
    return agreement_of(*a && strncmp(a, b, strcspn(a, "/") + 1) == 0, g_str_equal(a, b));
}

/* Whether the part was left out of the title's words. That happens to "Chemistry $n A", because "a"
 * is dropped as an article. */
static bool has_hidden_part(const match_profile *self)
{
    return *self->part && word_list_count_shared(self->part, self->titles[0].words, AS_SPELT) == 0;
}

/* Compares 245 $n and $p. "Saga $n 2" does not conflict with "Saga 2", because one record may have
 * in its title what the other has as a part. */
static agreement compare_parts(const match_profile *a, const match_profile *b,
                               const profile_comparison *cmp)
{
    if (!*a->part && !*b->part)
        return UNKNOWN;
    if (cmp->title == TITLES_EQUAL && *a->part && *b->part)
        return one_within_other(a->part, b->part, AS_SPELT);
    if (cmp->title == TITLES_EQUAL)
        return agreement_of(has_hidden_part(a) || has_hidden_part(b), false);
    return agreement_of(
        !(cmp->titles_in_other_scripts && *a->part && *b->part && cmp->extent == AGREE),
        g_str_equal(a->part, b->part));
}

/* One record gives the time of the feature, and another that of the whole disc with its extras, or
 * that of each disc. So times conflict only when one is more than twice the other for every disc:
 * "1 CD (75 min.)" conflicts with 555 minutes, but "3 videodiscs (50 min. each)" does not conflict
 * with 150. */
static bool is_far_shorter(playing_extent a, playing_extent b)
{
    return a.minutes && 2 * (gint64)a.minutes * MAX(a.pieces, 1) < b.minutes;
}

/* Playing times can conflict but never agree, since all the episodes of a series are of one
 * length. */
static agreement compare_extents(const match_profile *a, const match_profile *b)
{
    if (compare_values(a->playing.pieces, b->playing.pieces) == CONFLICT ||
        is_far_shorter(a->playing, b->playing) || is_far_shorter(b->playing, a->playing))
        return CONFLICT;

    /* Cataloguers count unnumbered pages differently. */
    int spare_pages = MIN(MIN(a->pages, b->pages) / PAGE_TOLERANCE_DIVISOR, MOST_PAGE_DIFFERENCE);
    return agreement_of(a->pages && b->pages, abs(a->pages - b->pages) <= spare_pages);
}

agreement profiles_compare_own_numbers(const match_profile *a, const match_profile *b)
{
    return share_a_word(a->own_numbers, b->own_numbers, AS_SPELT);
}

profile_comparison profiles_compare(const match_profile *a, const match_profile *b)
{
    profile_comparison cmp = {
        .years_apart = a->year && b->year ? abs(a->year - b->year) : 0,
        .kind = MIN(compare_values(a->type, b->type), compare_values(a->level, b->level)),
        .carrier = a->disc && b->disc ? compare_values(a->disc, b->disc)
                                      : compare_values(a->carrier, b->carrier),
        .edition = compare_editions(a, b),
        .assumes_edition = !a->names_edition || !b->names_edition,
        .edition_in_doubt = has_unknown_edition(a) != has_unknown_edition(b),
        .event_date = one_within_other(a->event_date, b->event_date, AS_SPELT),
        .link = a->checksum && g_strcmp0(a->checksum, b->checksum) == 0
                    ? AGREE
                    : compare_links(a->link, b->link),
        .scale = compare_values(a->scale, b->scale),
        .language = compare_texts(a->language, b->language),
        .bodies = one_within_other(a->bodies, b->bodies, OR_ABBREVIATED),
        .year = compare_values(a->year, b->year),
        .extent = compare_extents(a, b),
        .publisher = compare_publishers(a->publisher, b->publisher),
        .numbering = one_within_other(a->numbering, b->numbering, AS_SPELT),
        .publisher_number = profiles_compare_own_numbers(a, b),
        /* The words of a journal's title are cut as short as forenames are, as in "J. Ecol." */
        .host = one_within_other(a->host, b->host, AS_FORENAME),
        .volume = one_within_other(a->volume, b->volume, AS_SPELT),
        .issue = one_within_other(a->issue, b->issue, AS_SPELT),
        .first_page = compare_texts(a->first_page, b->first_page),
        .month = compare_values(a->month, b->month),
    };
    for (id_kind kind = 0; kind < ID_KINDS; kind++)
        cmp.ids[kind] = compare_int64(a, b, kind);
    compare_names(&cmp, a, b);
    compare_titles(&cmp, a, b);
    cmp.part = compare_parts(a, b, &cmp);
    return cmp;
}
