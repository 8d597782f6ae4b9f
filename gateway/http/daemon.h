/* libmicrohttpd on the loop. */
#pragma once

#include "gateway/server/server_state.h"

typedef struct http_daemon http_daemon;

/* Takes the listening socket over. The house has its edition, and outlives it. */
http_daemon *daemon_start(server_state *state, int listener, GError **error);

/* Takes no more connections, and stops the loop when the last request has been answered. */
void daemon_close_doors(http_daemon *daemon);

/* Requests that are still waiting are dropped. */
void daemon_stop(http_daemon *daemon);
