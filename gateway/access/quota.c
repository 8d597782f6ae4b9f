#include "gateway/access/quota.h"

enum { SMALL_REQUEST = 64 * 1024 };

/* A query takes about this many times its length while it is parsed, translated and echoed. */
enum { QUERY_WEIGHT = 32 };

/* A client has little while it has less than this part of `buffer-memory`. */
enum { LITTLE_SHARE = 8 };

/* This many connections over a limit are still told why they are refused. */
enum { MOST_REFUSED = 200 };

static client_counts counts_new(void)
{
    return (client_counts){0, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static size_t count_of(const client_counts *counts, const char *client)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(counts->by_client, client));
}

static void add_to_count(client_counts *counts, const char *client, int amount)
{
    size_t own = count_of(counts, client) + amount;
    counts->total += amount;
    if (own > 0)
        g_hash_table_insert(counts->by_client, g_strdup(client), GSIZE_TO_POINTER(own));
    else
        g_hash_table_remove(counts->by_client, client);
}

quotas quotas_new(size_t most_connections)
{
    return (quotas){counts_new(), counts_new(), memory_usage_new(), most_connections};
}

void quotas_clear(quotas *all)
{
    g_hash_table_unref(all->connections.by_client);
    g_hash_table_unref(all->searches.by_client);
    memory_usage_clear(&all->buffers);
}

connection_room quotas_add_connection(quotas *all, const config *config, ip_address peer,
                                      const char *client)
{
    add_to_count(&all->connections, client, 1);
    size_t room = all->most_connections;

    /* A proxy brings the connections of many clients. Where descriptors are few, any other client
     * must leave a third of them. */
    size_t own =
        ip_is_among(peer, config->access.proxies) ? 0 : count_of(&all->connections, client);
    size_t most_own = MIN(config->limits.client_connections, room - room / 3);
    if (own > most_own)
        return (connection_room){
            "This address has too many connections (limits: client-connections).",
            own - most_own > MOST_REFUSED};

    size_t most = MIN(config->limits.connections, room - MIN(room / 2, MOST_REFUSED));
    if (all->connections.total > most)
        return (connection_room){"There are too many connections (limits: connections).",
                                 all->connections.total - most > MOST_REFUSED};
    return (connection_room){0};
}

void quotas_remove_connection(quotas *all, const char *client)
{
    add_to_count(&all->connections, client, -1);
}

static size_t soft_limit(const request_quota *self)
{
    return self->config->limits.buffer_memory;
}

static size_t hard_limit(const request_quota *self)
{
    return soft_limit(self) + soft_limit(self) / 2;
}

/* The request has been counted already. One that is larger than the limit can be served while the
 * others take no more than half of it. */
static bool has_room(const request_quota *self)
{
    const memory_usage *all = &self->all->buffers;
    const memory_usage_item *own = &self->buffers;
    size_t of_others = all->total - own->amount;
    if (own->amount <= SMALL_REQUEST || of_others <= soft_limit(self) / 2 ||
        (of_others <= soft_limit(self) && all->total <= hard_limit(self)))
        return true;
    return own->caller->amount - own->amount < soft_limit(self) / LITTLE_SHARE &&
           own->caller->amount < memory_usage_heaviest(all)->amount;
}

static void count_buffers(request_quota *self, size_t bytes)
{
    self->buffers.owner = self;
    memory_usage_set(&self->all->buffers, &self->buffers, self->client, bytes);
}

/* A small request closes nothing. A large one is not closed itself while the others have room. */
static void close_largest_requests(const request_quota *self)
{
    const memory_usage *all = &self->all->buffers;
    while (all->total > hard_limit(self) && self->buffers.amount > SMALL_REQUEST) {
        request_quota *largest = memory_usage_largest_item(memory_usage_heaviest(all))->owner;
        if (largest == self && all->total - self->buffers.amount <= soft_limit(self))
            return;
        largest->close_now(largest->context);
        memory_usage_remove(&largest->buffers);
        largest->reply_size = 0;
    }
}

static bool resize_buffers(request_quota *self, size_t bytes, bool cannot_be_refused)
{
    size_t before = self->buffers.amount;
    count_buffers(self, bytes);
    if (bytes > before && !cannot_be_refused && !has_room(self)) {
        count_buffers(self, before);
        return false;
    }
    close_largest_requests(self);
    return true;
}

bool request_quota_take_buffer(request_quota *quota, size_t bytes)
{
    return resize_buffers(quota, quota->buffers.amount + bytes, false);
}

bool request_quota_set_reply_size(request_quota *quota, size_t bytes, bool has_begun)
{
    if (!resize_buffers(quota, quota->buffers.amount - quota->reply_size + bytes,
                        has_begun || bytes <= SMALL_REQUEST))
        return false;
    quota->reply_size = MIN(bytes, quota->buffers.amount);
    return true;
}

const char *request_quota_begin_search(request_quota *quota, size_t query_length)
{
    const config *settings = quota->config;
    client_counts *searches = &quota->all->searches;
    if (searches->total >= settings->limits.searches)
        return "Too many searches are under way (limits: searches).";
    if (count_of(searches, quota->client) >= settings->limits.client_searches)
        return "This address has too many searches under way (limits: client-searches).";
    if (!request_quota_take_buffer(quota,
                                   QUERY_WEIGHT * MIN(query_length, settings->cql.max_length)))
        return NO_BUFFERS;
    add_to_count(searches, quota->client, 1);
    quota->is_searching = true;
    return NULL;
}

void request_quota_end_search(request_quota *quota)
{
    if (quota->is_searching)
        add_to_count(&quota->all->searches, quota->client, -1);
    quota->is_searching = false;
}

void request_quota_release(request_quota *quota)
{
    request_quota_end_search(quota);
    memory_usage_remove(&quota->buffers);
}
