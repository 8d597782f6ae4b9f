/* The HTTP server: libmicrohttpd on the loop, within the limits on connections, time and memory. It
 * hands each request to a handler, and knows nothing of what is served. */
#pragma once

#include "gateway/http/handler.h"

typedef struct http_server http_server;

/* Takes the listening socket over. `url` is where that listens. It and `quotas` outlive the server.
 */
http_server *http_server_start(loop *loop, int listener, const char *url, quotas *quotas,
                               http_settings settings, http_handler handler, GError **error);

void http_server_reconfigure(http_server *server, http_settings settings);

/* Takes no more connections. Once the last request has been answered, it calls `idle` again and
 * again, at short intervals. */
void http_server_stop_accepting(http_server *server, loop_fn *idle, void *context);

/* Requests that are still waiting are dropped. */
void http_server_free(http_server *server);
