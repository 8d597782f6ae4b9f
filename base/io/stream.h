/* An outgoing TCP connection on the loop. Neither the look-up nor anything after it blocks. */
#pragma once

#include "base/io/tasks.h"
#include "base/io/tls.h"

typedef struct stream stream;

/* Both are called from the loop, never from inside a stream_ function, and may free the stream. */
typedef struct {
    /* `input` holds all that has arrived. The handler removes what it has used. */
    void (*received)(void *context, GByteArray *input);
    /* Nothing follows this. The reason names no address, so it can be shown to anyone. */
    void (*ended)(void *context, const char *reason);
} stream_handlers;

/* Tries each of the host's addresses in turn. There is no time limit: free the stream to give up.
 * With `trust`, it speaks TLS. That and `host` outlive the stream. */
stream *stream_connect(loop *loop, const char *host, int port, tls_trust *trust,
                       const stream_handlers *handlers, void *context);
void stream_free(stream *stream);

/* From now on it reads in that caller's turns; or with NULL for both, at once. They must last until
 * the next call, or until the stream is freed. */
void stream_take_turns(stream *stream, tasks *tasks, const char *caller);

/* Queues the bytes, even before the connection stands. */
void stream_send(stream *stream, const void *bytes, size_t length);
