/* Scores the full text of a record's document. Only its store has the text, so the store counts the
 * keywords there, and sends the counts to the gateway with the record. */
#pragma once

#include "records/ranking/score.h"

typedef struct {
    float all;   /* How often the text has the keyword, in any form. */
    float typed; /* How often as it was typed. */
    float pairs; /* See places_count_pairs(). */
} keyword_counts;

typedef struct {
    guint32 length;  /* The text's number of tokens. */
    guint32 count;   /* That of the keywords. */
    bool is_needed;  /* The record would be no hit without its text. */
    bool has_phrase; /* The text has all the keywords, one after the other. */
    keyword_counts keywords[MAX_KEYWORDS];
} text_evidence;

/* `found` has the places of each keyword in one text. */
text_evidence text_evidence_of(const query_keywords *wanted, const keyword_places *found,
                               bool is_needed);

/* Adds the text's part to a score, and gives the record's tier in place of that of its metadata. */
rank_tier text_add_score(const term_weights *weights, const query_keywords *wanted,
                         const text_evidence *evidence, rank_tier tier, record_score *score);

/* The most tokens from the first keyword of a passage to its last. */
enum { PASSAGE_TOKENS = 20 };

/* Gives the position of the passage that has the most keywords, the nearest together; or 0. */
guint32 text_best_passage(const query_keywords *wanted, const keyword_places *found);

/* Makes the `text_match` of a record_original. See snippet.h for the snippet, which may be "". */
GBytes *text_match_pack(const text_evidence *evidence, const char *snippet);

/* Gives the snippet, which lasts as long as the bytes. `packed` and `evidence` may be NULL. */
const char *text_match_unpack(GBytes *packed, text_evidence *evidence);
