#include "records/ranking/score.h"

#include "base/for_each.h"
#include "base/simd.h"
#include "cql/sql/pattern.h"

#include <math.h>

/* BM25's k1 says how soon a repeated word stops adding to the score, and its b how much a long
 * field is held against it. Both have their usual values for running text. A long title or list of
 * subjects is not wordy, so there b is at the low end of its usual range. */
static const float K1 = 1.2F;
static const float B_OF_NOTES = 0.75F;
static const float B_OF_HEADINGS = 0.3F;

/* Of a word's score, this share is earned only by the form that was typed. */
static const float TYPED_SHARE = 0.3F;

/* The sequential dependence model gives 0.85 of a score to single words, and 0.15 to pairs. */
static const float NEARNESS_WEIGHT = 0.15F / 0.85F;

/* Words that are further apart are not near. */
enum { MOST_APART = 5 };

/* A field's first three words are taken for its first name, which counts twice. */
enum { LAST_OF_FIRST_NAME = 4 };
#define PERSONAL_NAMES (FIELD_BIT(PERSON) | FIELD_BIT(CREATOR))

/* For how many words of a note a word of the field counts. */
static const float field_weights[RANKED_FIELDS] = {
    [FIELD_TITLE] = 5,
    [FIELD_OTHER_TITLE] = 1,
    [FIELD_UNIFORM_TITLE] = 1,
    [FIELD_SERIES] = 1,
    [FIELD_PERSON] = 1,
    [FIELD_BODY] = 1,
    [FIELD_MEETING] = 1,
    [FIELD_CREATOR] = 1,
    [FIELD_CONTRIBUTOR] = 1,
    [FIELD_SUBJECT] = 2,
    [FIELD_PLACE] = 2,
    [FIELD_GENRE] = 1,
    [FIELD_DESCRIPTION] = 1,
    [FIELD_PUBLISHER] = 0.5F,
    [FIELD_SOURCE] = 0.5F,
    [FIELD_RELATION] = 0.25F,
    [FIELD_RIGHTS] = 0.25F,
    [FIELD_OTHER] = 0.25F,
    [FIELD_AUTHORITY_PERSON] = 3,
    [FIELD_AUTHORITY_BODY] = 3,
    [FIELD_AUTHORITY_MEETING] = 3,
    [FIELD_AUTHORITY_TITLE] = 3,
    [FIELD_AUTHORITY_SUBJECT] = 3,
    [FIELD_AUTHORITY_PLACE] = 3,
    [FIELD_AUTHORITY_GENRE] = 3,
    [FIELD_AUTHORITY_SUBDIVISION] = 1,
    [FIELD_AUTHORITY_NOTE] = 0.5F,
};

guint32 field_extent(const char *text)
{
    const char *end = text;
    while (*(end = strchrnul(end, *VALUE_EDGE)) && end[1] != *VALUE_EDGE)
        end++;
    return 1 + simd_count(text, end, ' ');
}

/* This form of the inverse document frequency is never negative. */
static float idf_of(double having, double size)
{
    having = MIN(having, size);
    return (float)log(1 + (size - having + 0.5) / (having + 0.5));
}

term_weights term_weights_of(const term_statistics *statistics)
{
    term_weights weights = {.inverse_text_length =
                                (float)(statistics->texts / MAX(statistics->text_lengths, 1))};
    for (size_t keyword = 0; keyword < MAX_KEYWORDS && statistics->texts > 0; keyword++)
        weights.idf_in_text[keyword] =
            idf_of(statistics->having_in_text[keyword], statistics->texts);
    for (size_t field = 0; field < RANKED_FIELDS; field++)
        weights.inverse_length[field] =
            (float)(statistics->records[field] / MAX(statistics->lengths[field], 1));
    double size = statistics_size(statistics);
    float of_unknown = idf_of(0, size);
    for (size_t keyword = 0; keyword < MAX_KEYWORDS; keyword++)
        weights.idf[keyword] = statistics->having[keyword] > 0
                                   ? idf_of(statistics->having[keyword], size)
                                   : of_unknown;
    return weights;
}

/* A place in a repeat counts only if the field has no other, as when the word is respelt. */
void places_drop_repeats(keyword_places *found)
{
    size_t kept = 0;
    FOR_EACH_IN (const keyword_place, each, found->places, found->count) {
        keyword_place *last = kept > 0 ? &found->places[kept - 1] : NULL;
        if (!last || last->field != each->field ||
            (last->position != each->position && each->position < each->extent))
            found->places[kept++] = *each;
        else if (last->position == each->position)
            last->is_typed |= each->is_typed;
    }
    found->count = kept;
}

static bool is_in_first_name(const keyword_place *place)
{
    return field_bit(place->field) & PERSONAL_NAMES && place->position <= LAST_OF_FIRST_NAME;
}

static bool is_whole_title(const keyword_place *place)
{
    return place->field == FIELD_TITLE && field_length(place->extent) == place->tokens;
}

float weigh_place(const term_weights *weights, const keyword_place *place)
{
    float length = (float)field_length(place->extent) * weights->inverse_length[place->field];
    float b = place->field == FIELD_DESCRIPTION ? B_OF_NOTES : B_OF_HEADINGS;
    return field_weights[place->field] * (is_in_first_name(place) ? 2.0F : 1.0F) /
           (1 - b + b * length);
}

float weigh_text(const term_weights *weights, guint32 length)
{
    return 1 / (1 - B_OF_NOTES + B_OF_NOTES * (float)length * weights->inverse_text_length);
}

static float saturate(float frequency)
{
    return (K1 + 1) * frequency / (K1 + frequency);
}

float score_of_word(float idf, float all, float typed)
{
    return idf * ((1 - TYPED_SHARE) * saturate(all) + TYPED_SHARE * saturate(typed));
}

float score_of_pairs(float idf, float pairs)
{
    return NEARNESS_WEIGHT * idf * saturate(pairs);
}

/* Words in the query's order are nearer than the same words the other way round. */
static guint32 distance_between(const keyword_place *first, const keyword_place *second)
{
    gint64 after = (gint64)second->position - first->position - first->tokens + 1;
    gint64 before = (gint64)first->position - second->position - second->tokens + 2;
    return (guint32)MAX(second->position >= first->position ? after : before, 1);
}

static bool is_before(const keyword_place *a, const keyword_place *b)
{
    return a->field != b->field ? a->field < b->field : a->position < b->position;
}

/* Each place is paired with the nearest place of the keyword before. `weights` may be NULL. */
static float count_pairs(const term_weights *weights, keyword_places found, keyword_places before)
{
    float pairs = 0;
    size_t next = 0;
    FOR_EACH_IN (const keyword_place, each, found.places, found.count) {
        while (next < before.count && is_before(&before.places[next], each))
            next++;
        guint32 distance = MOST_APART + 1;
        for (size_t i = next - (next > 0); i < MIN(next + 1, before.count); i++)
            if (before.places[i].field == each->field)
                distance = MIN(distance, distance_between(&before.places[i], each));
        if (distance <= MOST_APART)
            pairs += (weights ? weigh_place(weights, each) : 1) / (float)(distance * distance);
    }
    return pairs;
}

float places_count_pairs(keyword_places found, keyword_places before)
{
    return count_pairs(NULL, found, before);
}

static void note_in_title(const keyword_place *place, keyword_set bit, record_score *score)
{
    if (!score->in_title)
        score->rest_of_title = (gint32)field_length(place->extent);
    score->rest_of_title -= place->tokens;
    score->in_title |= bit;
}

void score_keyword(const term_weights *weights, const query_keywords *wanted, size_t keyword,
                   keyword_places found, keyword_places before, record_score *score)
{
    float all = 0;
    float typed = 0;
    keyword_set bit = (keyword_set)1 << keyword;
    FOR_EACH_IN (const keyword_place, each, found.places, found.count) {
        float weight = weigh_place(weights, each);
        all += weight;
        typed += each->is_typed ? weight : 0;
        score->found |= bit;
        score->has_typed |= each->is_typed || is_whole_title(each);
        if (each->is_typed && each->field == FIELD_TITLE)
            note_in_title(each, bit, score);
        score->in_first_name |= is_in_first_name(each) ? bit : 0;
    }
    float idf = weights->idf[keyword];
    if (wanted->words[keyword].is_phrase)
        return;
    score->words += score_of_word(idf, all, typed);
    if (before.count > 0 && !wanted->words[keyword - 1].is_phrase)
        score->nearness += score_of_pairs(MIN(idf, weights->idf[keyword - 1]),
                                          count_pairs(weights, found, before));
}

rank_tier score_tier(const query_keywords *wanted, const record_score *score)
{
    if (wanted->count > 1 && (size_t)__builtin_popcountll(score->in_title) == wanted->count &&
        score->rest_of_title == (gint32)wanted->passed_over)
        return TIER_WORDS_OF_TITLE;
    rank_tier tier = wanted->count == 1 && score->has_typed ? TIER_TYPED : TIER_WORDS;
    for (size_t i = 0; i < wanted->count; i++) {
        if (wanted->words[i].is_phrase && !(score->found >> i & 1))
            return TIER_WORDS;
        tier = wanted->words[i].is_phrase ? TIER_PHRASE : tier;
    }
    return tier;
}

gint64 score_as_number(rank_tier tier, const record_score *score)
{
    enum { STEPS_IN_A_POINT = 10000, TIER_SHIFT = 28 };
    G_STATIC_ASSERT(TIER_IDENTIFIER < 16);
    gint64 points = (gint64)((score->words + score->nearness + score->text) * STEPS_IN_A_POINT);
    return (gint64)tier << TIER_SHIFT | MIN(points, (1 << TIER_SHIFT) - 1);
}
