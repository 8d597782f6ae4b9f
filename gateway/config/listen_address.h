/* The host and the port at which a server listens. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *host;
    int port; /* It is 0 for any port that is free. */
} listen_address;

/* Reads HOST:PORT, or a port alone, which is on loopback. */
bool listen_address_read(arena *arena, const char *text, listen_address *address, GError **error);
bool listen_address_equal(const listen_address *a, const listen_address *b);

/* Gives a URL such as http://127.0.0.1:8210, which the caller frees. */
char *listen_address_url(const listen_address *address, bool is_secure);
