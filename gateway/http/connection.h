/* One client's connection: whether there is room for it, and how long it may take. */
#pragma once

#include "gateway/server/server_state.h"

#include <microhttpd.h>

enum { HTTP_CONNECTION_IDLE_SECONDS = 60 };

typedef enum {
    HTTP_CONNECTION_IDLE,
    HTTP_CONNECTION_SENDS_HEADERS,
    HTTP_CONNECTION_SENDS_BODY,
    HTTP_CONNECTION_WAITS,
    HTTP_CONNECTION_READS
} http_connection_stage;

typedef struct {
    server_state *state;
    int fd;
    ip_address peer;
    char *client;
    const char *excess; /* why it is only to be told to come back later; or NULL */
    certificate *certificate;
    bool is_kept;
    http_connection_stage stage;
    timer *deadline;
    struct http_request *served; /* its present request; or NULL */
} http_connection;

http_connection *http_connection_new(server_state *state, struct MHD_Connection *connection);
void http_connection_free(http_connection *conn);

/* Both shut its connection, which libmicrohttpd then finds ended. The second drops what has not
 * been sent, and the client sees an error. So does the first, in the middle of a reply. */
void http_connection_close(const http_connection *conn);
void http_connection_reset(const http_connection *conn);

/* Whether its connection is kept for another request. */
bool http_connection_may_stay(http_connection *conn);

/* Starts the time for that stage. `bytes` are those of a body or reply. libmicrohttpd's own timeout
 * is only for silence, which a client that drips its bytes never meets. */
void http_connection_begin(http_connection *conn, http_connection_stage stage, size_t bytes);
