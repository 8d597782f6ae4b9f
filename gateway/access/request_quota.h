/* What one request takes of the server's room for searches and buffers.
 *
 * One client may use all of `buffer-memory`. While that is full, it is refused, and clients that
 * have little are still served. If they bring the total to one and a half times the limit, the
 * client that has the most loses its largest request. */

#pragma once

#include "gateway/http/connection.h"

#define NO_BUFFERS "Too much is being sent and received (limits: buffer-memory)."

/* The first three are its owner's to set, and outlive it. */
typedef struct {
    http_connection *conn;
    const config_generation *generation;
    const char *client;

    memory_usage_item buffers;
    size_t reply; /* how much of that is for the reply */
    bool is_searching;
} request_quota;

/* Returns false if there is no room. There always is for something small. */
bool request_quota_take_buffer(request_quota *quota, size_t bytes);

/* The same for all that its reply now takes. A small one goes even without room, as the refusal
 * itself must; and so does one that `has_begun`. */
bool request_quota_hold_reply(request_quota *quota, size_t bytes, bool has_begun);

/* Returns NULL, or else why there is no room for it. */
const char *request_quota_begin_search(request_quota *quota, size_t query_length);

/* Does nothing unless one has begun. */
void request_quota_end_search(request_quota *quota);

void request_quota_give_back(request_quota *quota);
