/* Takes each HTTP request through the steps before its front end: finding its route, overload
 * control, and authentication. */
#pragma once

#include "gateway/access/auth.h"
#include "gateway/http/handler.h"
#include "gateway/server/config_generation.h"

typedef struct {
    config_generation *generation; /* The newest, which new requests are served from. */
    auth *auth;
    request_counts counts;
} dispatcher;

/* The dispatcher outlives the HTTP server that is given this. */
http_handler dispatcher_handler(dispatcher *dispatcher);
