/* Which front end answers at which path, and who may use it. */
#pragma once

#include "gateway/frontends/exchange.h"

typedef struct {
    const char *path;
    const char *methods;
    exchange_fn *serve;
    enum {
        AS_DATA,
        AS_SRU,  /* It writes even a refusal in a form of its own. */
        AS_PAGE, /* It is for people, in their language. */
    } reply;
    enum {
        FOR_ANYONE, /* It reveals nothing, so its requests are neither counted nor authenticated. */
        FOR_CALLERS,
        FOR_DESCRIBERS,
        FOR_MONITORS,
    } audience;
    enum {
        NAMES_NOTHING,
        NAMES_FILE,     /* The rest of the path is a file's name. */
        NAMES_DATABASE, /* The rest of the path is a database's name. */
        NAMES_IN_FORM,  /* The parameters `db` and `source` name databases. */
    } naming;
    /* A route that has this gives out tokens. */
    const char *(*find_token)(exchange *exchange);
} route;

/* Whether a request for that path may bring a file. */
bool routes_take_upload(const char *path);

/* Finds the route for a decoded path, and sets the exchange's path, name and language. If there is
 * none, or the method is wrong, it answers the request and returns NULL, or returns a route that
 * only says so. */
const route *routes_find(exchange *exchange, const char *path);

/* Once the caller is known, this serves the request or refuses it. */
void routes_serve(const route *route, exchange *exchange);
