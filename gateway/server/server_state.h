/* What the server's connections and requests share. */
#pragma once

#include "gateway/access/auth.h"
#include "gateway/access/traffic.h"
#include "gateway/server/config_generation.h"

typedef struct {
    loop *loop;
    config_generation *generation; /* the newest */
    auth auth;
    workers *upload_readers;
    traffic traffic;
    char *url; /* where it listens */
    GRegex *host_shape;
    size_t most_connections; /* that there are descriptors for */
    timer *next_run;         /* of libmicrohttpd */
    loop_fn *run_now; /* runs it at once, given `daemon`; never from one of its own callbacks */
    void *daemon;
    GQueue visits;
    bool is_closing;
} server_state;
