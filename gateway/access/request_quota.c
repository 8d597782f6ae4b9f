#include "gateway/access/request_quota.h"

enum { SMALL = 64 * 1024 };

/* A query takes about so many times its length while it is parsed, translated and echoed. */
enum { QUERY_WEIGHT = 32 };

/* A client has little while it has less than this part of the limit. */
enum { LITTLE_SHARE = 8 };

static traffic *traffic_of(const request_quota *self)
{
    return &self->conn->state->traffic;
}

static size_t limit_of(const request_quota *self)
{
    return self->generation->config->limits.buffer_memory;
}

static size_t most_in_all(const request_quota *self)
{
    return limit_of(self) + limit_of(self) / 2;
}

/* It has been counted already. One that is larger than the limit can be served when it is alone. */
static bool has_room(const request_quota *self)
{
    const memory_usage *all = &traffic_of(self)->buffers;
    const memory_usage_item *own = &self->buffers;
    size_t of_others = all->total - own->amount;
    if (own->amount <= SMALL || of_others <= limit_of(self) / 2 ||
        (of_others <= limit_of(self) && all->total <= most_in_all(self)))
        return true;
    return own->caller->amount - own->amount < limit_of(self) / LITTLE_SHARE &&
           own->caller->amount < memory_usage_heaviest(all)->amount;
}

static void count(request_quota *self, size_t bytes)
{
    self->buffers.owner = self;
    memory_usage_set(&traffic_of(self)->buffers, &self->buffers, self->client, bytes);
}

/* Only a request that is not small makes others give way, and never itself if they have room. */
static void close_largest(const request_quota *self)
{
    const memory_usage *all = &traffic_of(self)->buffers;
    while (all->total > most_in_all(self) && self->buffers.amount > SMALL) {
        request_quota *largest = memory_usage_largest_item(memory_usage_heaviest(all))->owner;
        if (largest == self && all->total - self->buffers.amount <= limit_of(self))
            return;
        http_connection_close(largest->conn);
        memory_usage_remove(&largest->buffers);
        largest->reply = 0;
    }
}

static bool change(request_quota *self, size_t bytes, bool goes_anyway)
{
    size_t before = self->buffers.amount;
    count(self, bytes);
    if (bytes > before && !goes_anyway && !has_room(self)) {
        count(self, before);
        return false;
    }
    close_largest(self);
    return true;
}

bool request_quota_take_buffer(request_quota *quota, size_t bytes)
{
    return change(quota, quota->buffers.amount + bytes, false);
}

bool request_quota_hold_reply(request_quota *quota, size_t bytes, bool has_begun)
{
    if (!change(quota, quota->buffers.amount - quota->reply + bytes, has_begun || bytes <= SMALL))
        return false;
    quota->reply = MIN(bytes, quota->buffers.amount);
    return true;
}

const char *request_quota_begin_search(request_quota *quota, size_t query_length)
{
    const config *settings = quota->generation->config;
    headcount *searches = &traffic_of(quota)->searches;
    if (searches->all >= settings->limits.searches)
        return "Too many searches are under way (limits: searches).";
    if (headcount_of(searches, quota->client) >= settings->limits.client_searches)
        return "This address has too many searches under way (limits: client-searches).";
    if (!request_quota_take_buffer(quota,
                                   QUERY_WEIGHT * MIN(query_length, settings->cql.max_length)))
        return NO_BUFFERS;
    headcount_add(searches, quota->client, 1);
    quota->is_searching = true;
    return NULL;
}

void request_quota_end_search(request_quota *quota)
{
    if (quota->is_searching)
        headcount_add(&traffic_of(quota)->searches, quota->client, -1);
    quota->is_searching = false;
}

void request_quota_give_back(request_quota *quota)
{
    request_quota_end_search(quota);
    memory_usage_remove(&quota->buffers);
}
