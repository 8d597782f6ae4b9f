/* Which protocol answers at which path, and the check that stands before them all. */
#pragma once

#include "gateway/frontends/exchange.h"

typedef struct {
    const char *path;
    const char *methods;
    exchange_fn *serve;
    enum {
        FOR_ANYONE, /* it tells nothing, so that callers are neither counted nor signed in */
        FOR_CALLERS,
        FOR_USERS,
        FOR_DESCRIBERS,
        FOR_MONITORS,
    } audience;
    enum {
        NAMES_NOTHING,
        NAMES_FILE,     /* in the rest of its path */
        NAMES_DATABASE, /* likewise */
        NAMES_IN_FORM,  /* as `db` or `source` */
    } naming;
    /* Only SRU has tokens, and a form of its own for a refusal. */
    const char *(*find_token)(exchange *exchange);
} route;

/* Whether a request for that path may bring a file. */
bool routes_take_upload(const char *path);

/* `path` is decoded. Sets the exchange's name; or answers it, and returns NULL. */
const route *routes_find(exchange *exchange, const char *path);

/* Once the caller is known: serves the exchange, or refuses it. */
void routes_serve(const route *route, exchange *exchange);
