/* What ranking must know of a whole collection: how long its fields are, and how many of its
 * records have each keyword. The statistics of several collections add up to those of all together.
 */
#pragma once

#include "cql/keywords.h"

/* The fields from this one on have no part in ranking. */
enum { RANKED_FIELDS = FIELD_AUTHORITY_IDENTIFIER };

/* It is sent to other nodes as raw bytes. */
typedef struct {
    double records[RANKED_FIELDS]; /* How many have the field. */
    double lengths[RANKED_FIELDS]; /* The sum of those fields' lengths. */
    double having[MAX_KEYWORDS];   /* How many have any form of the keyword, where it is sought. */
    double texts;                  /* The same three for the full texts. */
    double text_lengths;
    double having_in_text[MAX_KEYWORDS];
} term_statistics;

/* Gives the number of records, which is that of the field that most of them have. */
double statistics_size(const term_statistics *statistics);

void statistics_add(term_statistics *sum, const term_statistics *more);

/* Estimates the statistics of a source that has none to give, from its number of hits and from
 * those of its first records. `known` is the sum of the other sources' exact statistics, and may be
 * zeros.
 */
term_statistics statistics_estimate(const query_keywords *wanted, const term_statistics *sample,
                                    size_t hits, const term_statistics *known);

/* A store sends its statistics together with the forms of the keywords that it has counted. */
GBytes *statistics_pack(const term_statistics *statistics, const query_keywords *wanted);

/* Adds those forms to the keywords, which must be those of the same query. */
term_statistics statistics_unpack(GBytes *packed, query_keywords *wanted);
