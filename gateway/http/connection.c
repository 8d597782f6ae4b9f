#include "gateway/http/connection.h"

#include "base/io/late_peer.h"

#include <string.h>

/* A connection that there is no room for has this long to send the request that will be refused. */
enum { TIME_IF_REFUSED = 1000 };

static const config_limits *limits_of(const http_connection *self)
{
    return &self->server->settings.config->limits;
}

void http_connection_reset(const http_connection *connection)
{
    /* This is how Linux resets a connection and leaves its descriptor open. */
    struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
    if (connect(connection->fd, &nowhere, sizeof nowhere) != 0)
        shutdown(connection->fd, SHUT_RDWR);
}

void http_connection_close(const http_connection *connection)
{
    if (connection->stage == STAGE_SENDING_REPLY)
        http_connection_reset(connection);
    else
        shutdown(connection->fd, SHUT_RDWR);
}

/* libmicrohttpd cannot answer a request that has not come whole, so the reply is written here. */
static void refuse_late_request(const http_connection *self)
{
    const char *cause = self->refusal ? self->refusal
                        : self->stage == STAGE_RECEIVING_BODY
                            ? "The request took too long (limits: body-time)."
                            : "The request took too long (limits: header-time).";
    g_autofree char *reply = g_strdup_printf(
        "HTTP/1.1 %s\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n%s\n",
        self->refusal ? "503 Service Unavailable\r\nRetry-After: 1" : "408 Request Timeout", cause);
    send(self->fd, reply, strlen(reply), MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* A connection is suspended while it waits for its turn, as between the pieces of a long body. */
static bool waits_for_gateway(const http_connection *self)
{
    return socket_waits_for_loop(self->fd,
                                 self->stage == STAGE_SENDING_REPLY ? WATCH_WRITE : WATCH_READ) ||
           MHD_get_connection_info(self->handle, MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)
                   ->suspended == MHD_YES;
}

static void on_deadline(void *context)
{
    const http_connection *self = context;
    if (waits_for_gateway(self)) {
        timer_start(self->deadline, RECHECK_PEER);
        return;
    }
    if (!self->certificate &&
        (self->stage == STAGE_RECEIVING_HEADERS || self->stage == STAGE_RECEIVING_BODY))
        refuse_late_request(self);
    http_connection_close(self);
}

void http_connection_set_stage(http_connection *connection, connection_stage stage, size_t bytes)
{
    const config_limits *limits = limits_of(connection);
    const milliseconds times[] = {[STAGE_IDLE] = HTTP_IDLE_SECONDS * 1000 + limits->header_time,
                                  [STAGE_RECEIVING_HEADERS] = limits->header_time,
                                  [STAGE_RECEIVING_BODY] = limits->body_time,
                                  [STAGE_SENDING_REPLY] = limits->body_time};
    if (stage == STAGE_PREPARING_REPLY)
        timer_stop(connection->deadline);
    else if (stage != connection->stage)
        timer_start(connection->deadline,
                    connection->refusal
                        ? TIME_IF_REFUSED
                        : times[stage] + (milliseconds)(bytes / SLOWEST_BYTES_PER_MS));
    connection->stage = stage;
}

/* Few connections are kept, since each then takes much memory. A connection has room for the
 * longest query, and libmicrohttpd writes zeros over all of that before the second request. */
bool http_connection_keep_alive(http_connection *connection)
{
    http_server *server = connection->server;
    if (!connection->is_kept_alive &&
        server->kept_connections < limits_of(connection)->kept_connections) {
        connection->is_kept_alive = true;
        server->kept_connections++;
    }
    return connection->is_kept_alive && !connection->refusal && !server->is_closing;
}

http_connection *http_connection_new(http_server *server, struct MHD_Connection *handle)
{
    g_autoptr(arena) scratch = arena_new();
    ip_address peer = ip_of_socket(
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    http_connection *self = g_new(http_connection, 1);
    *self = (http_connection){
        .server = server,
        .handle = handle,
        .fd = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .peer = peer,
        .peer_name = g_strdup(client_name(scratch, peer)),
        .deadline = timer_new(server->loop, on_deadline, self)};
    if (server->settings.certificate) {
        self->certificate = certificate_ref(server->settings.certificate);
        gnutls_credentials_set(
            MHD_get_connection_info(handle, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
            GNUTLS_CRD_CERTIFICATE, self->certificate->credentials);
    }
    connection_room room =
        quotas_add_connection(server->quotas, server->settings.config, peer, self->peer_name);
    self->refusal = room.refusal;
    if (room.must_close)
        http_connection_close(self);
    http_connection_set_stage(self, STAGE_RECEIVING_HEADERS, 0);
    return self;
}

void http_connection_free(http_connection *connection)
{
    quotas_remove_connection(connection->server->quotas, connection->peer_name);
    connection->server->kept_connections -= connection->is_kept_alive;
    g_clear_pointer(&connection->certificate, certificate_unref);
    timer_free(connection->deadline);
    g_free(connection->peer_name);
    g_free(connection);
}
