#include "gateway/http/connection.h"

#include <string.h>

/* One that there is no room for has little time to ask, and with too many of those, none. */
enum { EXCESS_TIME = 1000, MOST_EXCESS = 200, SLOWEST_BYTES_PER_MS = 32 };

static const config_limits *limits_of(const guest *self)
{
    return &self->house->edition->config->limits;
}

void guest_reset(const guest *guest)
{
    /* This is how Linux resets a connection and leaves its descriptor open. */
    if (connect(guest->fd, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr)) !=
        0)
        shutdown(guest->fd, SHUT_RDWR);
}

void guest_close(const guest *guest)
{
    if (guest->stage == GUEST_READS)
        guest_reset(guest);
    else
        shutdown(guest->fd, SHUT_RDWR);
}

/* libmicrohttpd cannot answer a request that it has not had whole. It closes on finding the end. */
static void cut_off(void *context)
{
    const guest *self = context;
    if (!self->certificate &&
        (self->stage == GUEST_SENDS_HEADERS || self->stage == GUEST_SENDS_BODY)) {
        g_autofree char *reply =
            g_strdup_printf("HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Type: "
                            "text/plain\r\n\r\nThe request took too long (limits: %s).\n",
                            self->stage == GUEST_SENDS_BODY ? "body-time" : "header-time");
        send(self->fd, reply, strlen(reply), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    guest_close(self);
}

void guest_begin(guest *guest, guest_stage stage, size_t bytes)
{
    const config_limits *limits = limits_of(guest);
    const milliseconds times[] = {[GUEST_IDLE] = GUEST_IDLE_SECONDS * 1000 + limits->header_time,
                                  [GUEST_SENDS_HEADERS] = limits->header_time,
                                  [GUEST_SENDS_BODY] = limits->body_time,
                                  [GUEST_READS] = limits->body_time};
    if (stage == GUEST_WAITS)
        timer_stop(guest->deadline);
    else if (stage != guest->stage)
        timer_start(guest->deadline,
                    guest->excess ? EXCESS_TIME
                                  : times[stage] + (milliseconds)(bytes / SLOWEST_BYTES_PER_MS));
    guest->stage = stage;
}

/* Returns by how many it is over a limit. A proxy brings the connections of many clients. */
static size_t count_excess(guest *self)
{
    const headcount *open = &self->house->traffic.connections;
    const config *settings = self->house->edition->config;
    size_t room = self->house->most_connections;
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
bool guest_may_stay(guest *guest)
{
    size_t *kept = &guest->house->traffic.kept_connections;
    if (!guest->is_kept && *kept < limits_of(guest)->kept_connections) {
        guest->is_kept = true;
        ++*kept;
    }
    return guest->is_kept && !guest->excess && !guest->house->is_closing;
}

guest *guest_new(house *house, struct MHD_Connection *connection)
{
    g_autoptr(arena) scratch = arena_new();
    ip_address peer = ip_of_socket(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    guest *self = g_new(guest, 1);
    *self = (guest){
        .house = house,
        .fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .peer = peer,
        .client = g_strdup(ip_write(scratch, ip_subscriber(peer))),
        .deadline = timer_new(house->loop, cut_off, self)};
    if (house->edition->certificate) {
        self->certificate = certificate_ref(house->edition->certificate);
        gnutls_credentials_set(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
            GNUTLS_CRD_CERTIFICATE, self->certificate->credentials);
    }
    headcount_add(&house->traffic.connections, self->client, 1);
    if (count_excess(self) > MOST_EXCESS)
        cut_off(self);
    guest_begin(self, GUEST_SENDS_HEADERS, 0);
    return self;
}

void guest_free(guest *guest)
{
    headcount_add(&guest->house->traffic.connections, guest->client, -1);
    guest->house->traffic.kept_connections -= guest->is_kept;
    g_clear_pointer(&guest->certificate, certificate_unref);
    timer_free(guest->deadline);
    g_free(guest->client);
    g_free(guest);
}
