/* Gives a number that a record's score cannot exceed, from one byte for each form of a keyword. A
 * store then need not read the places of those hits that cannot be among the best. */
#pragma once

#include "records/ranking/score.h"

/* What the places of one form in one record come to. Both members are rounded up. */
typedef struct {
    guint8 weight : 6;        /* See weight_of_summary(). */
    guint8 part_of_title : 2; /* None, up to a sixth, up to a third, or more. */
} form_summary;

enum { HEAVIEST_FORM = 63, MOST_OF_TITLE = 3 };

/* It is right for any places. */
#define UNKNOWN_FORM ((form_summary){HEAVIEST_FORM, MOST_OF_TITLE})

form_summary form_summary_of(const term_weights *weights, keyword_places found);

/* It starts as zeros. */
typedef struct {
    float points;
    guint32 sixths_of_title;
    bool lacks_word_in_title;
    bool lacks_phrase;
    bool has_typed;
    bool has_keyword_before;

    /* These are of the keyword whose forms are being added. */
    bool is_in_title;
    float all;
    float typed;
} score_bound;

/* The steps are finer for small weights, where they matter more to the score. */
static inline float weight_of_summary(form_summary summary)
{
    return summary.weight < HEAVIEST_FORM ? (float)(summary.weight * summary.weight) / 64 : 1e9F;
}

/* Call it for each form that the record has, and then score_bounds_end_keyword(). */
static inline void score_bound_add_form(score_bound *bound, form_summary summary, bool is_typed)
{
    bool is_most = summary.part_of_title == MOST_OF_TITLE;
    bound->all += weight_of_summary(summary);
    bound->typed += is_typed ? weight_of_summary(summary) : 0;
    bound->sixths_of_title += is_most ? 6 : summary.part_of_title;
    bound->is_in_title |= summary.part_of_title > 0;
    bound->has_typed |= is_typed || is_most;
}

void score_bounds_end_keyword(const term_weights *weights, const query_keywords *wanted,
                              size_t keyword, score_bound *bounds, size_t count);

/* It is at least what score_as_number() gives for score_tier() and the score. */
gint64 score_bound_as_number(const query_keywords *wanted, const score_bound *bound);
