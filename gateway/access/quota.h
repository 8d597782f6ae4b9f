/* Overload control, for any protocol: how many connections, searches and bytes of buffers the
 * gateway has in hand, and whether a client may have more.
 *
 * One client may use all of `buffer-memory`. While that is full, the client is refused, but clients
 * that have little are still served. If those bring the total to one and a half times the limit,
 * the client that has the most loses its largest request. */
#pragma once

#include "base/memory_usage.h"
#include "gateway/config/config.h"

/* Beyond `body-time`, a client gets a millisecond for this many bytes of a body or a reply. */
enum { SLOWEST_BYTES_PER_MS = 32 };

#define NO_BUFFERS "Too much is being sent and received (limits: buffer-memory)."

typedef struct {
    size_t total;
    GHashTable *by_client;
} client_counts;

/* There is one for the whole gateway. Only this module changes it. */
typedef struct {
    client_counts connections;
    client_counts searches;
    memory_usage buffers;    /* of requests and replies */
    size_t most_connections; /* that the process has descriptors for */
} quotas;

quotas quotas_new(size_t most_connections);
void quotas_clear(quotas *all);

typedef struct {
    /* Why the client is only to be told to come back later; or NULL if there is room for it. */
    const char *refusal;
    bool must_close; /* So many are being refused that this one is to be closed unread. */
} connection_room;

/* Counts a connection, even one that is refused, until quotas_remove_connection(). */
connection_room quotas_add_connection(quotas *all, const config *config, ip_address peer,
                                      const char *client);
void quotas_remove_connection(quotas *all, const char *client);

/* What one request takes. Its owner keeps it, and sets the members down to `context`. */
typedef struct {
    quotas *all;
    const config *config;
    const char *client;
    /* Shuts the request's connection to make room for another. It must not end the request yet. */
    loop_fn *close_now;
    void *context;

    memory_usage_item buffers;
    size_t reply_size; /* the part of `buffers` that is for the reply */
    bool is_searching;
} request_quota;

/* Returns false if there is no room. There is always room for a small request. */
bool request_quota_take_buffer(request_quota *quota, size_t bytes);

/* Says how much the reply takes now, and returns false if there is no room. There is always room
 * for a reply that `has_begun`, and for a small one such as the refusal itself. */
bool request_quota_set_reply_size(request_quota *quota, size_t bytes, bool has_begun);

/* Returns NULL, or else a sentence that says why there is no room for the search. */
const char *request_quota_begin_search(request_quota *quota, size_t query_length);

/* Does nothing unless a search has begun. */
void request_quota_end_search(request_quota *quota);

void request_quota_release(request_quota *quota);
