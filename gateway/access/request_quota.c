#include "gateway/access/request_quota.h"

enum { SMALL = 64 * 1024 };

/* A query takes about so many times its length while it is parsed, translated and echoed. */
enum { QUERY_WEIGHT = 32 };

/* A client has little while it has less than this part of the limit. */
enum { LITTLE_SHARE = 8 };

static traffic *traffic_of(const allowance *self)
{
    return &self->guest->house->traffic;
}

static size_t limit_of(const allowance *self)
{
    return self->edition->config->limits.buffer_memory;
}

static size_t most_in_all(const allowance *self)
{
    return limit_of(self) + limit_of(self) / 2;
}

/* It has been counted already. One that is larger than the limit can be served when it is alone. */
static bool has_room(const allowance *self)
{
    const usage *all = &traffic_of(self)->buffers;
    const usage_item *own = &self->buffers;
    size_t of_others = all->total - own->amount;
    if (own->amount <= SMALL || of_others <= limit_of(self) / 2 ||
        (of_others <= limit_of(self) && all->total <= most_in_all(self)))
        return true;
    return own->caller->amount - own->amount < limit_of(self) / LITTLE_SHARE &&
           own->caller->amount < usage_heaviest(all)->amount;
}

static void count(allowance *self, size_t bytes)
{
    self->buffers.owner = self;
    usage_set(&traffic_of(self)->buffers, &self->buffers, self->client, bytes);
}

/* Only a request that is not small makes others give way, and never itself if they have room. */
static void close_largest(const allowance *self)
{
    const usage *all = &traffic_of(self)->buffers;
    while (all->total > most_in_all(self) && self->buffers.amount > SMALL) {
        allowance *largest = usage_largest_item(usage_heaviest(all))->owner;
        if (largest == self && all->total - self->buffers.amount <= limit_of(self))
            return;
        guest_close(largest->guest);
        usage_remove(&largest->buffers);
        largest->reply = 0;
    }
}

static bool change(allowance *self, size_t bytes, bool goes_anyway)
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

bool allowance_take_buffer(allowance *allowance, size_t bytes)
{
    return change(allowance, allowance->buffers.amount + bytes, false);
}

bool allowance_hold_reply(allowance *allowance, size_t bytes, bool has_begun)
{
    if (!change(allowance, allowance->buffers.amount - allowance->reply + bytes,
                has_begun || bytes <= SMALL))
        return false;
    allowance->reply = MIN(bytes, allowance->buffers.amount);
    return true;
}

const char *allowance_begin_search(allowance *allowance, size_t query_length)
{
    const config *settings = allowance->edition->config;
    headcount *searches = &traffic_of(allowance)->searches;
    if (searches->all >= settings->limits.searches)
        return "Too many searches are under way (limits: searches).";
    if (headcount_of(searches, allowance->client) >= settings->limits.client_searches)
        return "This address has too many searches under way (limits: client-searches).";
    if (!allowance_take_buffer(allowance,
                               QUERY_WEIGHT * MIN(query_length, settings->cql.max_length)))
        return NO_BUFFERS;
    headcount_add(searches, allowance->client, 1);
    allowance->is_searching = true;
    return NULL;
}

void allowance_end_search(allowance *allowance)
{
    if (allowance->is_searching)
        headcount_add(&traffic_of(allowance)->searches, allowance->client, -1);
    allowance->is_searching = false;
}

void allowance_give_back(allowance *allowance)
{
    allowance_end_search(allowance);
    usage_remove(&allowance->buffers);
}
