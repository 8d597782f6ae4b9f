/* Sends HTTP requests from the loop, through libcurl. Callers share the client's connections as
 * fair_queue.h describes. Every callback is called later, from the loop. */
#pragma once

#include "base/io/http_transfer.h"
#include "base/io/tasks.h"

#include <stdatomic.h>

typedef struct http_client http_client;
typedef struct http_call http_call;

typedef struct {
    const char *url;
    const char *body;           /* NULL for a GET */
    const char *const *headers; /* whole lines, ending with NULL; may be NULL */

    atomic_bool *is_waiting; /* is true while the call waits for a connection */
    const char *caller;      /* must last until the call is ended */
    milliseconds deadline;   /* affects only the order in which waiting calls start */
    tasks *tasks; /* reads the reply in the caller's turns; if NULL, it is read as it arrives */
    /* Is told how much memory the reply occupies as it arrives. It must not end any call. */
    void (*on_size)(void *context, size_t bytes);
} http_client_request;

typedef void http_reply_fn(void *context, const http_reply *reply);

/* See fair_queue_options for `interrupt_after`. An interrupted call is sent again later. */
http_client *http_client_new(loop *loop, const http_options *options, milliseconds interrupt_after);

/* Every call must have ended. */
void http_client_free(http_client *client);

/* Changes how many calls may run at once, which may be none. Those that are running go on. */
void http_client_allow(http_client *client, size_t calls);
size_t http_client_running(const http_client *client);
size_t http_client_waiting(const http_client *client);

/* Copies the request's URL, headers and body. Calls `done` unless the call is ended first. There is
 * no time limit. The call counts as running, and keeps its reply, until http_end(). */
http_call *http_send(http_client *client, const http_client_request *request, http_reply_fn *done,
                     void *context);
void http_end(http_call *call);

/* Returns the body of the call's reply, which the caller then frees. */
GString *http_take_body(http_call *call);
