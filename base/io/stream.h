/* A TCP connection on the loop. Nothing blocks, not even the DNS look-up. */
#pragma once

#include "base/io/late_peer.h"
#include "base/io/tasks.h"
#include "base/io/tls.h"

typedef struct stream stream;

/* The handlers are called later, from the loop, and may free the stream. */
typedef struct {
    /* `input` holds all that has arrived. The handler removes what it has used. */
    void (*received)(void *context, GByteArray *input);
    /* No call follows this one. The reason names no address, so it can be shown to anyone. */
    void (*ended)(void *context, const char *reason);
    /* The bytes that stream_send() had to queue have gone. It may be NULL. */
    loop_fn *sent;
    /* Is offered bytes that begin a message before they are copied to `input`. It returns whether
     * it has taken all of them, and otherwise must not free the stream. It may be NULL. */
    bool (*take_whole)(void *context, const char *bytes, size_t length);
} stream_handlers;

/* Tries each of the host's addresses in turn. There is no time limit: free the stream to give up.
 * It uses TLS unless `trust` is NULL. `host` and `trust` must outlive the stream. */
stream *stream_connect(loop *loop, const char *host, int port, tls_trust *trust,
                       const stream_handlers *handlers, void *context);

/* Takes over a socket that has been accepted. It uses TLS unless `identity` is NULL. */
stream *stream_adopt(loop *loop, int fd, tls_identity *identity, const stream_handlers *handlers,
                     void *context);

/* The connection is reset if bytes are still queued. */
void stream_free(stream *stream);

/* Makes the stream read in that caller's turns (see tasks.h). With NULL for both, it reads as soon
 * as bytes arrive. `tasks` and `caller` must last until the next call, or until the stream is
 * freed. */
void stream_set_caller(stream *stream, tasks *tasks, const char *caller);

/* Sends the bytes, and queues those that cannot go at once. It may be called before the connection
 * is established. Returns whether all have gone. */
bool stream_send(stream *stream, const void *bytes, size_t length);

/* Stops reading, so that what the peer sends waits in the kernel. */
void stream_pause(stream *stream);

/* Reads again, after handing over any input that was left. The stream must have a caller. */
void stream_resume(stream *stream);

/* Tells the peer that nothing more will be sent. No bytes may be queued. */
void stream_finish(stream *stream);

/* Closes the connection and drops the queue. `ended` is called later. */
void stream_abort(stream *stream);

/* See socket_waits_for_loop(). */
bool stream_waits_for_loop(const stream *stream, watch_kind kind);
