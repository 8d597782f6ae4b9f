/* One HTTP request and its reply. It knows nothing of who may use what, or of searching. */
#pragma once

#include "base/io/http_status.h"
#include "base/io/tasks.h"
#include "gateway/access/access_log.h"
#include "gateway/access/quota.h"
#include "gateway/http/parameters.h"

typedef struct http_message http_message;

/* What a message needs of the connection that carries it. The functions below call these. */
typedef struct {
    const char *(*header)(const http_message *message, const char *name);
    void (*send)(http_message *message);
    bool (*count_memory)(http_message *message);
    void (*wait_for_turn)(http_message *message, loop_fn *go_on, void *context);
} http_transport;

/* A function with its argument. `function` may be NULL. */
typedef struct {
    loop_fn *function;
    void *context;
} http_callback;

struct http_message {
    const http_transport *transport;
    arena *arena; /* It lasts until the reply has been sent. */
    request_quota quota;

    /* The request. */
    client_address client;
    const char *method;
    const char *path;         /* It is decoded. */
    const char *sent_path;    /* It is not. */
    const char *query;        /* As it was sent, or "". */
    const char *content_type; /* It is "" if the request names none. */
    GString *body;
    /* With a form that brings a file, the body is the file alone, and this has the other fields in
     * the syntax of a query string. Otherwise it is NULL. */
    GString *upload_fields;
    bool is_file_too_large; /* Then the body is empty. */
    const char *base_url;   /* The address by which this client reaches the gateway. */

    /* The reply. */
    unsigned status;      /* It is 0 until the reply has been begun. */
    GPtrArray *headers;   /* Names and values in turn. */
    GString *reply;       /* What has been written, and has yet to be sent. */
    bool is_unfinished;   /* A part has been flushed, and more is to come. */
    guint64 whole_length; /* That of a reply in parts, if it is known before the first; or 0. */
    bool is_private;      /* Other clients would get another reply, so no cache may keep it. */

    /* It may finish the message in another way than http_message_send_text() would, and then
     * returns true. It is offered only the first error, since its own reply may be refused as too
     * large. */
    bool (*send_error)(void *context, unsigned status, const char *reason);
    void *error_context;

    /* For the access log. Either text may be NULL. */
    const char *user;
    const char *posted_query;
    logged_search search;

    /* While this task is out, the server touches neither the reply nor its headers. */
    task *task;
    /* Once the part that was flushed has gone, the server empties `reply` and calls this. */
    http_callback when_sent;
    http_callback when_client_leaves;
    http_callback release_held;
    size_t held_bytes;
};

/* Reading the request. A header that is absent is "", and a cookie or charset is NULL. */
const char *http_message_header(const http_message *message, const char *name);
const char *http_message_cookie(const http_message *message, const char *name);
const char *http_message_charset(const http_message *message);

/* Whether the body has one of these space-separated media types. */
bool http_message_has_type(const http_message *message, const char *types);

/* Adds the parameters in the address, and those in the body of a POST. */
void http_message_read_form(const http_message *message, parameters *given);

/* Gives the same parameters, for a caller that passes over any that cannot be read. */
parameters http_message_parameters(const http_message *message);

bool http_message_is_post(const http_message *message);

/* Calls `go_on` later, in the client's turn on the loop, unless the client leaves. */
void http_message_wait_for_turn(http_message *message, loop_fn *go_on, void *context);

/* Says that the reply has to wait for something. If the client leaves before the message is
 * finished, `cancel` is called, and there is no reply. NULL says that the wait is over. */
void http_message_wait(http_message *message, loop_fn *cancel, void *context);

/* Counts memory that the reply is written from against the client's share. `release`, which may be
 * NULL, is called when the reply has been written. If there is no room, this refuses the request
 * and returns false. */
bool http_message_hold(http_message *message, size_t bytes, loop_fn *release, void *context);

/* The value is ASCII without line breaks, and lasts as long as the message. */
void http_message_add_header(http_message *message, const char *name, const char *value);

/* Adds a header in the place of any that has that name. */
void http_message_set_header(http_message *message, const char *name, const char *value);

/* Sets the status and type, unless they are set. After that the functions below ignore their own
 * status and type, and the type may be NULL. */
void http_message_begin(http_message *message, unsigned status, const char *content_type);

/* Sends the headers and what has been written so far, with status 200. More may be written. */
void http_message_flush(http_message *message, const char *content_type);

/* Sends what has been written. The message is not to be used afterwards. */
void http_message_finish(http_message *message, unsigned status, const char *content_type);

/* Finishes the message with one line of plain text; but see `send_error`. */
void http_message_send_text(http_message *message, unsigned status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* It asks for at least a second. */
void http_message_add_retry_after(http_message *message, milliseconds wait);

/* Finishes the message with the reason, and a Retry-After. */
void http_message_retry_later(http_message *message, unsigned status, milliseconds wait,
                              const char *reason);

/* Forgets the status, the headers and the text. Returns false if some has been flushed. */
bool http_message_discard_reply(http_message *message);

/* Sends the rest of a reply that has been flushed, and closes so that the client sees a failure. */
void http_message_abort(http_message *message);

/* For the transport. The first gives a message with an empty body and reply. */
http_message http_message_new(const http_transport *transport, arena *arena);
void http_message_release_held(http_message *message);
void http_message_clear(http_message *message);
