/* A running gateway: it serves, harvests on schedule, and reloads on SIGHUP. */
#pragma once

#include "gateway/config/config.h"

typedef struct gateway_server gateway_server;

/* Reads the config. For a reload, it is called on another thread. */
typedef config *config_fn(void *context, GError **error);

/* Takes over `first`, which `read_config` has given. */
gateway_server *gateway_server_start(config *first, config_fn *read_config, void *context,
                                     GError **error);

/* Serves until SIGTERM or SIGINT. It then finishes the requests that are under way, unless another
 * such signal comes. */
void gateway_server_run(gateway_server *server);

void gateway_server_free(gateway_server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gateway_server, gateway_server_free)

/* Where it listens, such as http://127.0.0.1:8210. */
const char *gateway_server_url(const gateway_server *server);

/* Says in the log where it serves Z39.50, if it does. */
void gateway_server_log_z3950(const gateway_server *server);
