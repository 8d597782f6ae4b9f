#include "records/match/evidence.h"

#include <stdlib.h>
#include <string.h>

enum { PAGES_PER_SPARE_PAGE = 25, MOST_SPARE_PAGES = 4 };

static agreement judge(bool both_known, bool same)
{
    return !both_known ? UNKNOWN : same ? AGREE : CONFLICT;
}

static agreement compare_values(int a, int b)
{
    return judge(a && b, a == b);
}

static agreement compare_texts(const char *a, const char *b)
{
    return judge(*a && *b, g_str_equal(a, b));
}

/* Words in two scripts say nothing against each other. */
static bool are_comparable(const char *a, const char *b)
{
    return *a && *b && g_str_is_ascii(a) == g_str_is_ascii(b);
}

static agreement share_a_word(const char *a, const char *b, leniency leniency)
{
    return wording_shared(a, b, leniency) > 0 ? AGREE : judge(are_comparable(a, b), false);
}

static agreement one_within_other(const char *a, const char *b, leniency leniency)
{
    bool within = wording_is_within(a, b, leniency) || wording_is_within(b, a, leniency);
    return judge(*a && *b && (within || are_comparable(a, b)), within);
}

static bool has_surname_of(const person *one, const person *other)
{
    return wording_is_within(other->surname, one->forenames, OR_MISSPELT) ||
           (one->family && wording_is_within(other->surname, one->family, OR_MISSPELT));
}

static bool could_be(const person *a, const person *b)
{
    if (!a->family || !b->family)
        return has_surname_of(b, a);
    if (wording_is_within(a->surname, b->family, OR_MISSPELT))
        return !are_comparable(a->forenames, b->forenames) ||
               wording_shared(a->forenames, b->forenames, AS_FORENAME) > 0;
    /* One of them may have been inverted at the wrong place. */
    return has_surname_of(b, a) && has_surname_of(a, b);
}

static size_t count_shared_persons(const profile *a, const profile *b)
{
    size_t count = 0;
    for (const person *one = a->persons; one; one = one->next) {
        const person *other = b->persons;
        while (other && !could_be(one, other))
            other = other->next;
        count += other != NULL;
    }
    return count;
}

/* Catalogues differ in how many names they give. */
static void weigh_names(evidence *e, const profile *a, const profile *b)
{
    size_t of_a = count_shared_persons(a, b);
    size_t of_b = count_shared_persons(b, a);
    e->shares_a_name = of_a + of_b > 0;
    e->same_names = e->shares_a_name && of_a == wording_count(a->surnames) &&
                    of_b == wording_count(b->surnames);
    if (2 * of_a > wording_count(a->surnames) || 2 * of_b > wording_count(b->surnames))
        e->names = AGREE;
    else
        e->names = judge(!e->shares_a_name && are_comparable(a->surnames, b->surnames), false);
}

/* Romanised titles can be alike where the characters are not, and then these decide. */
static void weigh_titles(evidence *e, const profile *a, const profile *b)
{
    title_likeness by_script[2] = {TITLES_DIFFER, TITLES_DIFFER};
    bool have_originals = false;
    e->other_scripts = a->title_count > 0 && b->title_count > 0;
    for (const title_form *one = a->titles; one < a->titles + a->title_count; one++) {
        for (const title_form *other = b->titles; other < b->titles + b->title_count; other++) {
            bool are_originals = !one->is_latin && !other->is_latin;
            title_likeness likeness = title_compare(one, other);
            by_script[are_originals] = MAX(by_script[are_originals], likeness);
            e->other_detail |=
                likeness == TITLES_DIFFER && title_differs_only_in_detail(one, other);
            have_originals |= are_originals;
            e->other_scripts &= one->is_latin != other->is_latin;
        }
    }
    e->title = by_script[have_originals];
    e->other_detail &= e->title == TITLES_DIFFER;
}

static agreement compare_ids(const profile *a, const profile *b, id_kind kind)
{
    agreement result = UNKNOWN;
    for (size_t i = 0; i < a->id_count; i++)
        for (size_t j = 0; j < b->id_count && a->ids[i].kind == kind; j++)
            if (b->ids[j].kind == kind && result != AGREE)
                result = compare_texts(a->ids[i].value, b->ids[j].value);
    return result;
}

static agreement compare_editions(const profile *a, const profile *b)
{
    /* Without numbers they may still be, say, the American and the British. */
    if (a->edition == b->edition && *a->edition_words && *b->edition_words)
        return one_within_other(a->edition_words, b->edition_words, OR_ABBREVIATED);
    return compare_values(a->edition, b->edition);
}

static bool has_unknown_edition(const profile *self)
{
    return self->edition != -1 && *self->edition_words;
}

/* One Chinese character is shared by chance. */
static agreement compare_publishers(const char *a, const char *b)
{
    return (g_str_is_ascii(a) || g_str_is_ascii(b) ? share_a_word
                                                   : one_within_other)(a, b, OR_ABBREVIATED);
}

/* A site keeps one document at one address, but other sites have copies. */
static agreement compare_links(const char *a, const char *b)
{
    return judge(*a && strncmp(a, b, strcspn(a, "/") + 1) == 0, g_str_equal(a, b));
}

/* Titles are compared without such as "A" and "[Prehistory]". */
static bool has_hidden_part(const profile *self)
{
    return *self->part && wording_shared(self->part, self->titles[0].words, AS_SPELT) == 0;
}

/* One record may have in its title what the other has as a part. */
static agreement compare_parts(const profile *a, const profile *b, const evidence *e)
{
    if (!*a->part && !*b->part)
        return UNKNOWN;
    if (e->title == TITLES_EQUAL && *a->part && *b->part)
        return one_within_other(a->part, b->part, AS_SPELT);
    if (e->title == TITLES_EQUAL)
        return judge(has_hidden_part(a) || has_hidden_part(b), false);
    return judge(!(e->other_scripts && *a->part && *b->part && e->extent == AGREE),
                 g_str_equal(a->part, b->part));
}

/* One record gives the time of the feature, and another that of the whole disc, or of each. */
static bool is_far_shorter(playing_extent a, playing_extent b)
{
    return a.minutes && 2 * (gint64)a.minutes * MAX(a.pieces, 1) < b.minutes;
}

/* The same playing time shows nothing: the episodes of a series are all of one length. */
static agreement compare_extents(const profile *a, const profile *b)
{
    if (compare_values(a->playing.pieces, b->playing.pieces) == CONFLICT ||
        is_far_shorter(a->playing, b->playing) || is_far_shorter(b->playing, a->playing))
        return CONFLICT;

    /* Cataloguers count unnumbered pages differently. */
    int spare_pages = MIN(MIN(a->pages, b->pages) / PAGES_PER_SPARE_PAGE, MOST_SPARE_PAGES);
    return judge(a->pages && b->pages, abs(a->pages - b->pages) <= spare_pages);
}

evidence evidence_of(const profile *a, const profile *b)
{
    evidence e = {
        .years_apart = a->year && b->year ? abs(a->year - b->year) : 0,
        .kind = MIN(compare_values(a->type, b->type), compare_values(a->level, b->level)),
        .carrier = a->disc && b->disc ? compare_values(a->disc, b->disc)
                                      : compare_values(a->carrier, b->carrier),
        .edition = compare_editions(a, b),
        .assumes_edition = !a->names_edition || !b->names_edition,
        .edition_in_doubt = has_unknown_edition(a) != has_unknown_edition(b),
        .occasion = one_within_other(a->occasion, b->occasion, AS_SPELT),
        .link = compare_links(a->link, b->link),
        .scale = compare_values(a->scale, b->scale),
        .language = compare_texts(a->language, b->language),
        .bodies = one_within_other(a->bodies, b->bodies, OR_ABBREVIATED),
        .year = compare_values(a->year, b->year),
        .extent = compare_extents(a, b),
        .publisher = compare_publishers(a->publisher, b->publisher),
        .numbering = one_within_other(a->numbering, b->numbering, AS_SPELT),
        .own_number = share_a_word(a->own_numbers, b->own_numbers, AS_SPELT),
        /* A journal's words are cut as short as forenames are: "J. Ecol." */
        .host = one_within_other(a->host, b->host, AS_FORENAME),
        .volume = one_within_other(a->volume, b->volume, AS_SPELT),
        .issue = one_within_other(a->issue, b->issue, AS_SPELT),
        .first_page = compare_texts(a->first_page, b->first_page),
        .month = compare_values(a->month, b->month),
    };
    for (id_kind kind = 0; kind < ID_KINDS; kind++)
        e.ids[kind] = compare_ids(a, b, kind);
    weigh_names(&e, a, b);
    weigh_titles(&e, a, b);
    e.part = compare_parts(a, b, &e);
    return e;
}
