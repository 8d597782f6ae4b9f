/* What is worked out from a query once for all sources: the forms of its words, its keywords, and
 * the further queries that catalogues are sent. */
#pragma once

#include "cql/keywords.h"
#include "gateway/search/fetching/source_search.h"
#include "gateway/search/search_plan.h"

typedef struct prepared_query prepared_query;

prepared_query *prepared_query_new(const search_plan *plan);
void prepared_query_free(prepared_query *prepared);
size_t prepared_query_memory(const prepared_query *prepared);

/* Does the work, in a task of that size. Call it before anything below. */
size_t prepared_query_work(const prepared_query *prepared);
void prepared_query_prepare(prepared_query *prepared);

/* The caller frees the keywords. */
query_keywords *prepared_query_take_keywords(prepared_query *prepared);

/* Translates the query for the breaker's source: see source_search_new(). */
source_search *prepared_query_translate(const prepared_query *prepared,
                                        const source_search_owner *owner, breaker *breaker);

/* Gives the query for the catalogue's narrower search; or NULL. This and the next function need the
 * keywords to exist still. */
const cql_query *prepared_query_narrower(prepared_query *prepared, const source_search *catalogue);

/* Whether it is a word or two, which a large catalogue mostly has many hits for. */
bool prepared_query_is_short(const prepared_query *prepared);
