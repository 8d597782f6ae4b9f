/* What one request takes of the server's room for searches and buffers. */
#pragma once

#include "gateway/server/edition.h"
#include "gateway/server/traffic.h"

#define NO_BUFFERS "Too much is being sent and received (limits: buffer-memory)."

/* The first two are its owner's to set, and outlive it. */
typedef struct {
    traffic *traffic;
    const edition *edition;
    size_t buffered;
    const char *client; /* while it is counted among the searches; or NULL */
} allowance;

/* Returns false if there is no room. There always is for something small. */
bool allowance_take_buffer(allowance *allowance, size_t bytes);

/* The same for a reply. A small one goes even without room, as the refusal itself must. */
bool allowance_take_reply(allowance *allowance, size_t bytes);

/* Returns NULL, or else why there is no room for it. `client` lasts until the search ends. */
const char *allowance_begin_search(allowance *allowance, const char *client, size_t query_length);

/* Does nothing unless one has begun. */
void allowance_end_search(allowance *allowance);

void allowance_give_back(allowance *allowance);
