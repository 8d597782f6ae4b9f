#include "gateway/server/allowance.h"

enum { SMALL = 64 * 1024 };

/* A query takes about so many times its length while it is parsed, translated and echoed. */
enum { QUERY_WEIGHT = 32 };

bool allowance_take_buffer(allowance *allowance, size_t bytes)
{
    size_t of_others = allowance->traffic->buffered - allowance->buffered;
    if (allowance->buffered + bytes > SMALL &&
        of_others > allowance->edition->config->limits.buffer_memory)
        return false;
    allowance->buffered += bytes;
    allowance->traffic->buffered += bytes;
    return true;
}

bool allowance_take_reply(allowance *allowance, size_t bytes)
{
    return allowance_take_buffer(allowance, bytes) || bytes <= SMALL;
}

const char *allowance_begin_search(allowance *allowance, const char *client, size_t query_length)
{
    const config *settings = allowance->edition->config;
    const config_limits *limits = &settings->limits;
    headcount *searches = &allowance->traffic->searches;
    if (searches->all >= limits->searches)
        return "Too many searches are under way (limits: searches).";
    if (headcount_of(searches, client) >= limits->client_searches)
        return "This address has too many searches under way (limits: client-searches).";
    /* Sets that are being read cannot be dropped, so they may take more than their limit. */
    if (searches->all > 0 &&
        searcher_memory(allowance->edition->searcher) / 2 > limits->result_memory)
        return "The searches under way take too much memory (limits: result-memory).";
    if (!allowance_take_buffer(allowance,
                               QUERY_WEIGHT * MIN(query_length, settings->cql.max_length)))
        return NO_BUFFERS;
    headcount_add(searches, client, 1);
    allowance->client = client;
    return NULL;
}

void allowance_end_search(allowance *allowance)
{
    if (allowance->client)
        headcount_add(&allowance->traffic->searches, g_steal_pointer(&allowance->client), -1);
}

void allowance_give_back(allowance *allowance)
{
    allowance_end_search(allowance);
    allowance->traffic->buffered -= allowance->buffered;
    allowance->buffered = 0;
}
