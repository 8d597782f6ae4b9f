/* HTTP requests on the loop, through libcurl. Certificates are verified. No redirect is followed
 * and no proxy is used, so a client connects only where it is told to. */
#pragma once

#include "base/loop.h"

#include <stdatomic.h>

typedef struct http_client http_client;
typedef struct http_call http_call;

/* The texts outlive the client, and may be NULL. */
typedef struct {
    size_t connections; /* further calls wait their turn */
    size_t max_reply;
    const char *ca_file;
    const char *user; /* for Basic authentication */
    const char *password;
} http_options;

typedef struct {
    const char *url;
    const char *body;           /* NULL for a GET */
    const char *const *headers; /* whole lines, and then NULL; or NULL */
    atomic_bool *is_waiting;    /* is kept up to date until the call ends */
} http_request;

typedef struct {
    const char *failure; /* why there is no reply, naming no address; or NULL */
    long status;
    const char *location; /* of a redirect; or NULL */
    const GString *body;
} http_reply;

typedef void http_fn(void *context, const http_reply *reply);

http_client *http_client_new(loop *loop, const http_options *options);

/* Every call must have ended. */
void http_client_free(http_client *client);

/* Copies the request. Calls `done` later, from the loop, unless the call is cancelled. There is no
 * time limit. */
http_call *http_send(http_client *client, const http_request *request, http_fn *done,
                     void *context);
void http_cancel(http_call *call);
