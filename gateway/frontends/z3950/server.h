/* The Z39.50 server: its listening socket and its connections. It keeps to the same limits as the
 * HTTP server, and shares them with it.
 *
 * connection.c receives a request and sends its reply. dispatch.c works out the caller, and hands
 * the request to init_service.c, search_service.c or one of the other services. */
#pragma once

#include "gateway/frontends/z3950/settings.h"

typedef struct z_server z_server;

/* It does not listen yet. The quotas and the counts must outlive it. */
z_server *z_server_new(quotas *quotas, request_counts *counts, z_settings settings);

/* Listens at that address from now on, or nowhere if its host is NULL. After a failure it listens
 * where it did before. */
bool z_server_listen(z_server *server, const listen_address *address, GError **error);

/* Where it listens, as YAZ's clients write it, such as tcp:127.0.0.1:2100; or NULL. */
const char *z_server_address(const z_server *server);

/* If `z3950-listen` has changed, the open sessions end as they do in z_server_stop(). */
void z_server_reconfigure(z_server *server, z_settings settings);

/* Takes no more connections, and closes each session once its request has been answered. */
void z_server_stop(z_server *server);
bool z_server_has_connections(const z_server *server);

/* Requests that are still waiting are dropped. */
void z_server_free(z_server *server);
