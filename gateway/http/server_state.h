/* What the HTTP server's connections and requests share. */
#pragma once

#include "gateway/http/handler.h"

typedef struct http_server {
    loop *loop;
    const char *url;
    quotas *quotas;
    http_settings settings; /* the newest */
    http_handler handler;

    struct MHD_Daemon *daemon;
    watch *events;
    timer *next_run;  /* It runs the daemon. */
    loop_fn *run_now; /* It runs the daemon at once, given the server; but never from one of its
                         callbacks. */
    GQueue requests;
    GQueue resuming; /* of the requests that can go on, but that the daemon still has suspended */
    size_t kept_connections;
    bool is_closing;
    http_callback when_idle; /* It is called while the server is closing. */
    milliseconds earliest_stop;
} http_server;
