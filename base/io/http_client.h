/* HTTP requests on the loop, through libcurl. */
#pragma once

#include "base/io/http_transfer.h"
#include "base/io/tasks.h"

#include <stdatomic.h>

typedef struct http_client http_client;
typedef struct http_call http_call;

typedef struct {
    const char *url;
    const char *body;           /* NULL for a GET */
    const char *const *headers; /* whole lines, and then NULL; or NULL */

    atomic_bool *is_waiting; /* is kept up to date until the call ends */
    const char *caller;      /* see fair_queue.h for these two */
    milliseconds deadline;
    tasks *tasks; /* the reply is read in the caller's turns; or with NULL, at once */
    /* Is told what the reply takes while it comes in. It must not end any call. */
    void (*on_size)(void *context, size_t bytes);
} http_client_request;

typedef void http_fn(void *context, const http_reply *reply);

/* Callers share its connections: see fair_queue.h, also for `patience`. */
http_client *http_client_new(loop *loop, const http_options *options, milliseconds patience);

/* Every call must have ended. */
void http_client_free(http_client *client);

/* Changes how many calls may run at once, which may be none. Those that are running go on. */
void http_client_allow(http_client *client, size_t calls);
size_t http_client_running(const http_client *client);
size_t http_client_waiting(const http_client *client);

/* Copies the request. Calls `done` later, from the loop, unless the call is ended first. There is
 * no time limit. The call keeps its turn and its reply until it is ended. */
http_call *http_send(http_client *client, const http_client_request *request, http_fn *done,
                     void *context);
void http_end(http_call *call);

/* The body of its reply, which is then the caller's to free. */
GString *http_take_body(http_call *call);
