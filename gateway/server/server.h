/* The HTTP server, on the loop. A request that waits for its sources holds no thread. */
#pragma once

#include "gateway/protocol/pages/site.h"

typedef struct server server;

server *server_start(loop *loop, searcher *searcher, const site *site, GError **error);

/* Requests that are still waiting are dropped. */
void server_stop(server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(server, server_stop)

/* Where it listens, such as http://127.0.0.1:8210. */
const char *server_url(const server *server);
