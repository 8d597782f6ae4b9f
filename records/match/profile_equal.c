#include "records/match/profile.h"

#define SAME(member) (a->member == b->member)
#define SAME_TEXT(member) (g_strcmp0(a->member, b->member) == 0)

static bool titles_equal(const title_form *a, const title_form *b)
{
    return SAME_TEXT(words) && SAME_TEXT(letters) && SAME_TEXT(marks) && SAME(main_length) &&
           SAME(is_latin) && SAME(figures) && SAME(is_translation) && SAME_TEXT(labels.all) &&
           SAME_TEXT(labels.required) && SAME_TEXT(lone.all) && SAME_TEXT(lone.certain);
}

static bool persons_equal(const person *a, const person *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (!SAME_TEXT(surname) || !SAME_TEXT(family) || !SAME_TEXT(forenames))
            return false;
    return !a && !b;
}

static bool lists_equal(const profile *a, const profile *b)
{
    bool is_equal = SAME(title_count) && SAME(id_count) && persons_equal(a->persons, b->persons);
    for (size_t i = 0; is_equal && i < a->title_count; i++)
        is_equal = titles_equal(&a->titles[i], &b->titles[i]);
    for (size_t i = 0; is_equal && i < a->id_count; i++)
        is_equal = SAME(ids[i].kind) && SAME_TEXT(ids[i].value);
    return is_equal;
}

static bool texts_equal(const profile *a, const profile *b)
{
    return SAME_TEXT(part) && SAME_TEXT(surnames) && SAME_TEXT(bodies) && SAME_TEXT(publisher) &&
           SAME_TEXT(host) && SAME_TEXT(language) && SAME_TEXT(edition_words) &&
           SAME_TEXT(occasion) && SAME_TEXT(link) && SAME_TEXT(numbering) &&
           SAME_TEXT(own_numbers) && SAME_TEXT(volume) && SAME_TEXT(issue) &&
           SAME_TEXT(first_page) && SAME_TEXT(last_page);
}

static bool numbers_equal(const profile *a, const profile *b)
{
    return SAME(year) && SAME(edition) && SAME(names_edition) && SAME(pages) &&
           SAME(playing.pieces) && SAME(playing.minutes) && SAME(scale) && SAME(month) &&
           SAME(type) && SAME(carrier) && SAME(disc) && SAME(level);
}

bool profile_equal(const profile *a, const profile *b)
{
    return a->is_complete && b->is_complete && numbers_equal(a, b) && texts_equal(a, b) &&
           lists_equal(a, b);
}
