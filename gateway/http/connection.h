/* One client's connection: whether there is room for it, and how long each stage may take. */
#pragma once

#include "gateway/http/server_state.h"

#include <microhttpd.h>

enum { HTTP_IDLE_SECONDS = 60 };

typedef enum {
    STAGE_IDLE,
    STAGE_RECEIVING_HEADERS,
    STAGE_RECEIVING_BODY,
    STAGE_PREPARING_REPLY,
    STAGE_SENDING_REPLY,
} connection_stage;

typedef struct {
    http_server *server;
    struct MHD_Connection *handle;
    int fd;
    ip_address peer;
    char *peer_name;
    const char *refusal;      /* Why it is only to be told to come back later, or NULL. */
    certificate *certificate; /* or NULL */
    bool is_kept_alive;
    connection_stage stage;
    timer *deadline;
    struct http_request *request; /* The present one, or NULL. */
} http_connection;

http_connection *http_connection_new(http_server *server, struct MHD_Connection *handle);
void http_connection_free(http_connection *connection);

/* Shuts the socket so that the client sees an error. libmicrohttpd then finds it ended. */
void http_connection_reset(const http_connection *connection);

/* Shuts the socket in an orderly way, or resets it if that would cut a reply short. */
void http_connection_close(const http_connection *connection);

/* Returns whether it is kept open for another request. */
bool http_connection_keep_alive(http_connection *connection);

/* Starts the time limit of that stage. `bytes` are those of the body or the reply. libmicrohttpd's
 * own timeout is only for silence, so it would never stop a client that sends a byte at a time. */
void http_connection_set_stage(http_connection *connection, connection_stage stage, size_t bytes);
