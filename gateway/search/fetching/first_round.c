#include "gateway/search/fetching/first_round.h"

#include "gateway/search/fetching/narrower_search.h"
#include "gateway/search/fetching/source_searches.h"

/* The sources that have hits share a first round of 100 records, but each gives from 10 to 20. */
enum { FIRST_ROUND = 100, LEAST_SHARE = 10, MOST_SHARE = 20 };

size_t first_round_share(size_t source_count)
{
    return CLAMP(FIRST_ROUND / MAX(source_count, 1), LEAST_SHARE, MOST_SHARE);
}

/* The first fetches assume that every source has hits. If only 2 of 10 turn out to have any, those
 * two have given 10 records each, and are now asked for the rest of a share of 20. */
static void fill_shares(const GPtrArray *sources)
{
    size_t share = first_round_share(source_searches_count_with_hits(sources));
    for (guint i = 0; i < sources->len; i++) {
        source_search *each = source_search_at(sources, i);
        if (each->received && each->received->len < MIN(share, source_search_remaining(each)))
            source_search_fetch_more(each, share - each->received->len);
    }
}

/* A catalogue's best hit may come long after its first round, so it is also asked for those that
 * have the query as their title. Until the others have answered, its share may still grow. */
static void ask_narrower(const GPtrArray *sources, prepared_query *query)
{
    size_t share = source_searches_any_fetching(sources) ? MOST_SHARE : 0;
    for (guint i = 0; i < sources->len; i++) {
        source_search *each = source_search_at(sources, i);
        if (narrower_search_may_begin(each) &&
            source_search_remaining(each) > MAX(share, each->received->len))
            narrower_search_begin(each, prepared_query_narrower(query, each));
    }
}

static void ask_narrower_ahead(const GPtrArray *sources, prepared_query *query)
{
    for (guint i = 0; i < sources->len; i++) {
        source_search *each = source_search_at(sources, i);
        if (narrower_search_is_likely(each))
            narrower_search_ask_ahead(each, prepared_query_narrower(query, each));
    }
}

void first_round_begin(const GPtrArray *sources, prepared_query *query)
{
    if (query && prepared_query_is_short(query))
        ask_narrower_ahead(sources, query);
    first_round_continue(sources, query);
}

void first_round_continue(const GPtrArray *sources, prepared_query *query)
{
    if (!source_searches_any_fetching(sources))
        fill_shares(sources);
    if (query)
        ask_narrower(sources, query);
}

void first_round_end(const GPtrArray *sources, const prepared_query *query)
{
    for (guint i = 0; query && i < sources->len; i++)
        narrower_search_end(source_search_at(sources, i), prepared_query_is_short(query));
}
