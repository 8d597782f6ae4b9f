/* Scores a record by where it has the keywords. A store scores its hits from its index, and the
 * gateway scores the records of every source from their text. Both do so with these functions.
 *
 * The words are scored by BM25F (Robertson, Zaragoza and Taylor, 2004), and their nearness by the
 * term pairs of Rasolofo and Savoy (2003). */
#pragma once

#include "records/ranking/statistics.h"

/* A hit of a higher tier comes before any of a lower one, whatever their scores. */
typedef enum {
    TIER_TEXT,           /* It would be no hit without its full text. */
    TIER_PHRASE_IN_TEXT, /* The same, and the text has the keywords one after the other. */
    TIER_WORDS,
    TIER_TYPED,  /* The query is one word, which it has as typed, or in any form as its title. */
    TIER_PHRASE, /* It has whole what the query has as unspaced Chinese. */
    TIER_WORDS_OF_TITLE, /* The query is the words of its title, in another order. */
    /* The query is its first author's name, and a variant title, its main title or its whole title.
     */
    TIER_NAME_AND_OTHER_TITLE,
    TIER_NAME_AND_MAIN_TITLE,
    TIER_NAME_AND_TITLE,
    TIER_OTHER_TITLE, /* The query is a variant or uniform title. */
    /* The query is the main or the whole title, but for function words; or is exactly that. */
    TIER_LIKE_MAIN_TITLE,
    TIER_LIKE_TITLE,
    TIER_MAIN_TITLE,
    TIER_TITLE,
    TIER_PART_OF_IDENTIFIED, /* It is a chapter of the book whose identifier the query is. */
    TIER_IDENTIFIER,
} rank_tier;

/* Where a form of a keyword stands. Positions count a field's tokens and edges from 1, as
 * cql/sql/pattern.h shows them. */
typedef struct {
    guint32 position;
    guint32 extent; /* The position of the edge after the field's last value that is no repeat. */
    guint8 field;
    guint8 tokens;
    bool is_typed;
} keyword_place;

/* One keyword's places in one record, in the order of their fields and positions. */
typedef struct {
    keyword_place *places;
    size_t count;
} keyword_places;

static inline guint32 field_length(guint32 extent)
{
    return MAX(extent, 2) - 2;
}

/* Gives a field's extent from its text. */
guint32 field_extent(const char *text);

typedef struct {
    float words;
    float nearness;
    float text; /* See text_score.h. */
    keyword_set found;
    keyword_set in_first_name;
    keyword_set in_title; /* These two count only the typed forms. */
    gint32 rest_of_title; /* How many tokens of the title are no keyword. */
    bool has_typed;       /* See TIER_TYPED. */
} record_score;

typedef struct {
    float idf[MAX_KEYWORDS];
    float inverse_length[RANKED_FIELDS]; /* Of the average length. */
    float idf_in_text[MAX_KEYWORDS];
    float inverse_text_length;
} term_weights;

term_weights term_weights_of(const term_statistics *statistics);

/* Leaves out the places that must not count again, such as those in repeats. */
void places_drop_repeats(keyword_places *found);

/* For how many words of an average note the place counts. */
float weigh_place(const term_weights *weights, const keyword_place *place);

/* For how much a word counts in a full text of that many tokens. */
float weigh_text(const term_weights *weights, guint32 length);

/* Counts the places that are near one of the keyword before. A neighbour in order counts as 1. */
float places_count_pairs(keyword_places found, keyword_places before);

/* These give the parts of a score, from weighted counts. */
float score_of_word(float idf, float all, float typed);
float score_of_pairs(float idf, float pairs);

/* Adds one keyword's part to the score. `before` has the places of the keyword before it. */
void score_keyword(const term_weights *weights, const query_keywords *wanted, size_t keyword,
                   keyword_places found, keyword_places before, record_score *score);

/* Gives the tier that the keywords' places alone decide. */
rank_tier score_tier(const query_keywords *wanted, const record_score *score);

/* Puts a tier and a score into one number, which is higher for the better hit. */
gint64 score_as_number(rank_tier tier, const record_score *score);
