#include "gateway/http/connection.h"

#include <string.h>

/* One that there is no room for has little time to ask, and with too many of those, none. */
enum { EXCESS_TIME = 1000, MOST_EXCESS = 200, SLOWEST_BYTES_PER_MS = 32 };

static const config_limits *limits_of(const http_connection *self)
{
    return &self->state->generation->config->limits;
}

void http_connection_reset(const http_connection *conn)
{
    /* This is how Linux resets a connection and leaves its descriptor open. */
    if (connect(conn->fd, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr)) != 0)
        shutdown(conn->fd, SHUT_RDWR);
}

void http_connection_close(const http_connection *conn)
{
    if (conn->stage == HTTP_CONNECTION_READS)
        http_connection_reset(conn);
    else
        shutdown(conn->fd, SHUT_RDWR);
}

/* libmicrohttpd cannot answer a request that it has not had whole. It closes on finding the end. */
static void cut_off(void *context)
{
    const http_connection *self = context;
    if (!self->certificate && (self->stage == HTTP_CONNECTION_SENDS_HEADERS ||
                               self->stage == HTTP_CONNECTION_SENDS_BODY)) {
        g_autofree char *reply = g_strdup_printf(
            "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Type: "
            "text/plain\r\n\r\nThe request took too long (limits: %s).\n",
            self->stage == HTTP_CONNECTION_SENDS_BODY ? "body-time" : "header-time");
        send(self->fd, reply, strlen(reply), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    http_connection_close(self);
}

void http_connection_begin(http_connection *conn, http_connection_stage stage, size_t bytes)
{
    const config_limits *limits = limits_of(conn);
    const milliseconds times[] = {[HTTP_CONNECTION_IDLE] =
                                      HTTP_CONNECTION_IDLE_SECONDS * 1000 + limits->header_time,
                                  [HTTP_CONNECTION_SENDS_HEADERS] = limits->header_time,
                                  [HTTP_CONNECTION_SENDS_BODY] = limits->body_time,
                                  [HTTP_CONNECTION_READS] = limits->body_time};
    if (stage == HTTP_CONNECTION_WAITS)
        timer_stop(conn->deadline);
    else if (stage != conn->stage)
        timer_start(conn->deadline,
                    conn->excess ? EXCESS_TIME
                                 : times[stage] + (milliseconds)(bytes / SLOWEST_BYTES_PER_MS));
    conn->stage = stage;
}

/* Returns by how many it is over a limit. A proxy brings the connections of many clients. */
static size_t count_excess(http_connection *self)
{
    const headcount *open = &self->state->traffic.connections;
    const config *settings = self->state->generation->config;
    size_t room = self->state->most_connections;
    size_t most = MIN(settings->limits.connections, room - MIN(room / 2, MOST_EXCESS));
    size_t own =
        ip_is_among(self->peer, settings->access.proxies) ? 0 : headcount_of(open, self->client);
    /* Where descriptors are few, one client must still leave some for the others. */
    size_t most_own = MIN(settings->limits.client_connections, room - room / 3);
    if (own > most_own) {
        self->excess = "This address has too many connections (limits: client-connections).";
        return own - most_own;
    }
    self->excess =
        open->all > most ? "There are too many connections (limits: connections)." : NULL;
    return open->all - MIN(open->all, most);
}

/* libmicrohttpd clears all of a connection's memory before its second request. That has room for
 * the longest query, and until then little of it has been touched. */
bool http_connection_may_stay(http_connection *conn)
{
    size_t *kept = &conn->state->traffic.kept_connections;
    if (!conn->is_kept && *kept < limits_of(conn)->kept_connections) {
        conn->is_kept = true;
        ++*kept;
    }
    return conn->is_kept && !conn->excess && !conn->state->is_closing;
}

http_connection *http_connection_new(server_state *state, struct MHD_Connection *connection)
{
    g_autoptr(arena) scratch = arena_new();
    ip_address peer = ip_of_socket(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    http_connection *self = g_new(http_connection, 1);
    *self = (http_connection){
        .state = state,
        .fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .peer = peer,
        .client = g_strdup(ip_write(scratch, ip_subscriber(peer))),
        .deadline = timer_new(state->loop, cut_off, self)};
    if (state->generation->certificate) {
        self->certificate = certificate_ref(state->generation->certificate);
        gnutls_credentials_set(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
            GNUTLS_CRD_CERTIFICATE, self->certificate->credentials);
    }
    headcount_add(&state->traffic.connections, self->client, 1);
    if (count_excess(self) > MOST_EXCESS)
        cut_off(self);
    http_connection_begin(self, HTTP_CONNECTION_SENDS_HEADERS, 0);
    return self;
}

void http_connection_free(http_connection *conn)
{
    headcount_add(&conn->state->traffic.connections, conn->client, -1);
    conn->state->traffic.kept_connections -= conn->is_kept;
    g_clear_pointer(&conn->certificate, certificate_unref);
    timer_free(conn->deadline);
    g_free(conn->client);
    g_free(conn);
}
