/* Makes hits of the records that the sources have received. It merges duplicates, ranks or sorts
 * the hits, and gives each its position as soon as no record that is still to come could belong
 * before it.
 *
 * `sources` is always the array of source_search that the list still uses. */
#pragma once

#include "cql/keywords.h"
#include "gateway/search/fetching/source_search.h"
#include "gateway/search/search_plan.h"

typedef struct hit_ordering hit_ordering;

/* `is_shared` says that other nodes have the same list. Any of them may have served a hit that has
 * a position, so such a hit keeps its record even if a fuller duplicate comes. */
hit_ordering *hit_ordering_new(const search_plan *plan, bool is_shared);
void hit_ordering_free(hit_ordering *ordering);

/* Whether the hits are ordered by their scores. If so, it must be given the keywords, which it
 * takes over, before the first round. */
bool hit_ordering_ranks(const hit_ordering *ordering);
void hit_ordering_set_keywords(hit_ordering *ordering, query_keywords *wanted);

/* Adds the tags that it looks at in every record. It reads a record's other fields only if that may
 * be a duplicate. */
void hit_ordering_add_tags(const hit_ordering *ordering, marc_tags *tags);

/* Whether the client has asked for a sorted list. */
bool hit_ordering_sorts(const hit_ordering *ordering);

/* Whether the sort leaves out records that lack a value. */
bool hit_ordering_omits_records(const hit_ordering *ordering);

/* Whether the list needs more records from that source before it can grow. */
bool hit_ordering_needs(const hit_ordering *ordering, const GPtrArray *sources,
                        const source_search *from);

/* Whether the source must fetch all its remaining records in this round. A source that does not
 * sort can join a sorted list only as a whole. */
bool hit_ordering_needs_rest(const hit_ordering *ordering, const source_search *from);

/* Whether the rest of a lone source's records can follow in the order in which it gives them. */
bool hit_ordering_allows_tail(const hit_ordering *ordering, const source_search *from);

/* Begins the work of failing each source whose records do not fit into the sorted list. */
void hit_ordering_begin_check(hit_ordering *ordering, const GPtrArray *sources);

/* Begins the work of taking the records that the sources have received. None of them may have
 * failed. `may_merge` is false if only one source has hits. */
void hit_ordering_begin_round(hit_ordering *ordering, const GPtrArray *sources, bool may_merge);

/* Does the work for one record, and returns whether there is more to do. */
bool hit_ordering_step(hit_ordering *ordering);

/* The bytes that a round may go through, besides the records that have been received. */
size_t hit_ordering_work(const hit_ordering *ordering);

/* The hits that have positions, in order. The array grows, and lasts as long as the ordering. */
const GPtrArray *hit_ordering_placed(const hit_ordering *ordering);

/* Takes up to that many hits from the end of the list, of those that the last round has put there.
 * None may have been served. The caller frees the array, and the hits with it. */
GPtrArray *hit_ordering_take_last(hit_ordering *ordering, size_t count);

/* The number of hits that have no position yet. */
size_t hit_ordering_waiting(const hit_ordering *ordering);

size_t hit_ordering_memory(const hit_ordering *ordering);

/* Estimates the further bytes that it would take to have that many hits, if at most `unseen` more
 * records can come. Returns 0 until it has 1,000 records, or `enough` bytes of them, to go by. */
size_t hit_ordering_predict_growth(const hit_ordering *ordering, size_t hits, size_t unseen,
                                   size_t enough);
