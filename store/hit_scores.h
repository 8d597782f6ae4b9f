/* Scoring a store's hits from its index, without reading any record. */
#pragma once

#include "store/text_rank.h"

/* Of one keyword, at a time. */
enum { MOST_PLACES_HELD = 2 * 1024 * 1024 };

typedef struct {
    store *store;
    record_kind kind;
    const query_keywords *wanted;
    const GArray *by_metadata;
    text_reader *texts; /* It is NULL if no full text has been searched. */
    term_weights weights;
} hit_scorer;

/* Adds the statistics of the records to those of the full texts, and sets the weights. */
bool hit_scorer_read_statistics(hit_scorer *scorer, term_statistics *statistics, GError **error);

/* The fields in which a keyword counts. */
cql_fields hit_scorer_fields(const hit_scorer *scorer, size_t keyword);

/* A key is lower for a better hit, and among equals for the earlier one. `score` is what
 * score_as_number() gives. */
static inline gint64 hit_key(gint64 score, gint64 id)
{
    return (G_MAXINT32 - score / 2) << 32 | (guint32)id;
}

static inline gint64 id_in_key(gint64 key)
{
    return (guint32)key;
}

/* Adds a key for each of the hits, whose numbers must ascend. With full texts, they must also
 * ascend from one call to the next. */
bool score_hits(const hit_scorer *scorer, const gint64 *ids, size_t count, GArray *keys,
                GError **error);

/* Gives the rows that a title or an identifier may raise above the tier of their words. */
row_set *find_raised_rows(const hit_scorer *scorer, GError **error);
