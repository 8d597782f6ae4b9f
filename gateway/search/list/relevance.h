/* Scores the records of one list, as one index of all its sources' records would. Stores give exact
 * statistics, and those of other sources are estimated from their first records. So no record has a
 * score until the whole first round has been read. Later rounds use the same statistics. */
#pragma once

#include "cql/keywords.h"
#include "records/record.h"

typedef struct relevance relevance;

/* Takes over the keywords. Sources are numbered from 0. */
relevance *relevance_new(query_keywords *wanted, size_t source_count);
void relevance_free(relevance *relevance);
size_t relevance_memory(const relevance *relevance);

/* Adds the tags that relevance_read() looks at. */
void relevance_add_tags(const relevance *relevance, marc_tags *tags);

/* Call one of these for each source, before any record is read. See statistics_pack(). */
void relevance_add_statistics(relevance *relevance, GBytes *packed);
void relevance_expect_sample(relevance *relevance, size_t source, size_t hits);

/* What a record has of the query. Free it with g_free(). */
typedef struct record_evidence record_evidence;

/* With `is_sample`, the record counts towards the estimate for its source, if there is to be one.
 */
record_evidence *relevance_read(relevance *relevance, record *record, size_t source,
                                bool is_sample);

/* Call this at the end of each round, before its records are scored. */
void relevance_end_round(relevance *relevance);

/* Higher is better. */
gint64 relevance_score(const relevance *relevance, record_evidence *evidence);

/* Gives the score in its parts, for people to read. The caller frees it. */
char *relevance_explain(const relevance *relevance, record_evidence *evidence);
