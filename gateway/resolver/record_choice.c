#include "gateway/resolver/record_choice.h"

#include "base/for_each.h"

#include <string.h>

/* Ties are broken by source and id, so that the order does not depend on who answered first. */
static int best_match_first(const void *a, const void *b)
{
    const matching_record *one = a;
    const matching_record *other = b;
    if (one->match.kind != other->match.kind)
        return (int)other->match.kind - (int)one->match.kind;
    if (one->match.score != other->match.score)
        return other->match.score - one->match.score;
    int order = strcmp(one->source->name, other->source->name);
    return order ? order : g_strcmp0(one->id, other->id);
}

static bool have_same_title(const matching_record *one, const matching_record *other)
{
    if (one->hit_number == other->hit_number)
        return true;
    g_autoptr(arena) scratch = arena_new();
    prepared_title title = title_prepare(scratch, one->cited.parts[CITE_TITLE]);
    title.is_cut = false;
    return title_fit_text(scratch, &title, other->cited.parts[CITE_TITLE]) == FIT_WHOLE;
}

/* Whether `best`, which matches at least as well, shows the record to be of another work. */
static bool is_ruled_out(const matching_record *record, const matching_record *best)
{
    /* The author and the year. Such a book is probably the same one, with its subtitle. */
    enum { SCORE_OF_SAME_BOOK = 2 };
    switch (record->match.kind) {
    case MATCHES_SIMILAR:
    case MATCHES_TITLE_ONLY:
        return best->match.kind > record->match.kind;
    case MATCHES_MAIN_TITLE:
        return best->match.kind > MATCHES_MAIN_TITLE && !have_same_title(record, best) &&
               (best->match.kind >= MATCHES_IDENTIFIER || record->match.score < SCORE_OF_SAME_BOOK);
    case MATCHES_IDENTIFIER:
        /* The volumes of a set may share a number. */
        if (best->match.kind == MATCHES_OWN_RECORD)
            return record->match.title != FIT_UNKNOWN && !have_same_title(record, best) &&
                   (record->source == best->source || record->match.title < FIT_LONGER);
        return best->match.title == FIT_WHOLE && record->match.title == FIT_NONE;
    default:
        return false;
    }
}

/* Whether the link has an author or an identifier, which a record of the item should confirm. */
static bool has_more_than_title(const citation *asked)
{
    static const citation_part identifying[] = {CITE_AUTHOR, CITE_BODY, CITE_ISBN, CITE_ISSN,
                                                CITE_EISSN,  CITE_DOI,  CITE_OCLC, CITE_URN};
    bool has_more = false;
    for (size_t i = 0; i < G_N_ELEMENTS(identifying); i++)
        has_more |= asked->parts[identifying[i]] != NULL;
    return has_more;
}

/* Whether the records that match as well as the best one are all of one work. */
static bool is_best_alone(const GArray *records)
{
    const matching_record *best = (const matching_record *)records->data;
    FOR_EACH_IN (const matching_record, other, best, records->len)
        if (other->match.kind == best->match.kind && other->hit_number != best->hit_number &&
            (best->match.kind == MATCHES_TITLE_ONLY || !have_same_title(other, best)))
            return false;
    return true;
}

void records_choose(GArray *records, const citation *asked)
{
    if (records->len == 0)
        return;
    g_array_sort(records, best_match_first);
    const matching_record *best = (const matching_record *)records->data;
    for (guint i = records->len; i-- > 1;)
        if (is_ruled_out(&best[i], best))
            g_array_remove_index(records, i);
    bool is_sure = best->match.kind > MATCHES_MAIN_TITLE || is_best_alone(records);
    FOR_EACH_IN (matching_record, each, (matching_record *)records->data, records->len)
        each->is_item =
            each->match.kind > MATCHES_MAIN_TITLE ||
            (is_sure && each->match.kind == MATCHES_MAIN_TITLE && have_same_title(each, best)) ||
            (is_sure && each->match.kind == MATCHES_TITLE_ONLY && !has_more_than_title(asked));
}
