/* One client's connection. It takes one request at a time from the stream, sends its reply, and
 * limits the time and the memory of each stage. Between requests it keeps no buffers. */
#pragma once

#include "gateway/frontends/z3950/settings.h"

/* What the connections of a server share. */
typedef struct {
    z_settings settings; /* the newest */
    quotas *quotas;
    request_counts *counts;
    GQueue open;
} z_connections;

/* Takes the socket over. The connection frees itself when it ends. */
void z_connection_begin(z_connections *all, int fd, ip_address peer);

/* Closes each open session, once any request that it has made is answered. */
void z_connections_shut_down(z_connections *all);

/* Drops each connection at once. */
void z_connections_clear(z_connections *all);
