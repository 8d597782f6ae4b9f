/* What the server's connections and requests share. */
#pragma once

#include "gateway/server/edition.h"
#include "gateway/server/gate.h"
#include "gateway/server/traffic.h"

typedef struct {
    loop *loop;
    edition *edition; /* the newest */
    gate gate;
    workers *upload_readers;
    traffic traffic;
    char *url; /* where it listens */
    GRegex *host_shape;
    size_t most_connections; /* that there are descriptors for */
    timer *next_run;         /* of libmicrohttpd */
    GQueue visits;
    bool is_closing;
} house;
