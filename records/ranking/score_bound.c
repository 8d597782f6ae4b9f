#include "records/ranking/score_bound.h"

#include "base/for_each.h"

#include <math.h>

form_summary form_summary_of(const term_weights *weights, keyword_places found)
{
    float weight = 0;
    guint32 in_title = 0;
    guint32 title_length = 0;
    FOR_EACH_IN (const keyword_place, each, found.places, found.count) {
        weight += weigh_place(weights, each);
        if (each->field == FIELD_TITLE) {
            in_title += each->tokens;
            title_length = field_length(each->extent);
        }
    }
    return (form_summary){
        MIN((guint32)(8 * sqrtf(weight)) + 1, HEAVIEST_FORM),
        in_title == 0 ? 0 : 1 + (6 * in_title > title_length) + (3 * in_title > title_length)};
}

/* A place adds no more to the pairs than its own weight. */
void score_bounds_end_keyword(const term_weights *weights, const query_keywords *wanted,
                              size_t keyword, score_bound *bounds, size_t count)
{
    bool is_phrase = wanted->words[keyword].is_phrase;
    float idf = weights->idf[keyword];
    float idf_of_pairs = keyword > 0 ? MIN(idf, weights->idf[keyword - 1]) : 0;
    FOR_EACH_IN (score_bound, each, bounds, count) {
        bool is_scored = each->all > 0 && !is_phrase;
        if (is_scored)
            each->points += score_of_word(idf, each->all, each->typed) +
                            score_of_pairs(each->has_keyword_before ? idf_of_pairs : 0, each->all);
        each->lacks_word_in_title |= !each->is_in_title;
        each->lacks_phrase |= is_phrase && each->all == 0;
        each->has_keyword_before = is_scored;
        each->is_in_title = false;
        each->all = each->typed = 0;
    }
}

/* The keywords are at least as large a part of such a title as they are of the query. */
static bool may_be_words_of_title(const query_keywords *wanted, const score_bound *bound)
{
    return wanted->count > 1 && !bound->lacks_word_in_title &&
           bound->sixths_of_title * (wanted->count + wanted->passed_over) >= 6 * wanted->count;
}

static rank_tier highest_tier(const query_keywords *wanted, const score_bound *bound)
{
    if (may_be_words_of_title(wanted, bound))
        return TIER_WORDS_OF_TITLE;
    for (size_t i = 0; i < wanted->count; i++)
        if (wanted->words[i].is_phrase)
            return bound->lacks_phrase ? TIER_WORDS : TIER_PHRASE;
    return wanted->count == 1 && bound->has_typed ? TIER_TYPED : TIER_WORDS;
}

gint64 score_bound_as_number(const query_keywords *wanted, const score_bound *bound)
{
    static const float ROOM_FOR_ROUNDING = 1.0001F;
    return score_as_number(highest_tier(wanted, bound),
                           &(record_score){.words = bound->points * ROOM_FOR_ROUNDING});
}
