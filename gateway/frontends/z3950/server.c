#include "gateway/frontends/z3950/server.h"

#include "gateway/frontends/z3950/connection.h"
#include "gateway/http/listener.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

/* Without descriptors, the socket would stay readable and keep the loop spinning. */
enum { PAUSE_WITHOUT_FILES = 100 };

struct z_server {
    z_connections connections;
    listen_address asked; /* as the config gives it; the server owns its host */
    int port;             /* that it has been given */
    char *address;
    int listener; /* or -1 */
    watch *accepting;
    timer *pause;
};

static loop *loop_of(const z_server *self)
{
    return self->connections.settings.services->loop;
}

static void accept_one(void *context)
{
    z_server *self = context;
    struct sockaddr_storage peer;
    int fd = accept4(self->listener, (struct sockaddr *)&peer, &(socklen_t){sizeof peer},
                     SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        z_connection_begin(&self->connections, fd, ip_of_socket((struct sockaddr *)&peer));
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
        g_clear_pointer(&self->accepting, watch_free);
        timer_start(self->pause, PAUSE_WITHOUT_FILES);
    }
}

static void start_accepting(void *context)
{
    z_server *self = context;
    self->accepting = watch_new(loop_of(self), self->listener, WATCH_READ, accept_one, self);
}

static void close_listener(z_server *self)
{
    timer_stop(self->pause);
    g_clear_pointer(&self->accepting, watch_free);
    g_clear_pointer(&self->address, g_free);
    if (self->listener >= 0)
        close(self->listener);
    self->listener = -1;
}

static bool open_listener(z_server *self, listen_address address, GError **error)
{
    if (!address.host)
        return true;
    self->listener = listener_open(&address, "z3950-listen:", error);
    if (self->listener < 0)
        return false;
    /* Each connection inherits this. */
    setsockopt(self->listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    self->port = address.port;
    self->address = g_strdup_printf(strchr(address.host, ':') ? "%s:[%s]:%d" : "%s:%s:%d",
                                    self->connections.settings.certificate ? "ssl" : "tcp",
                                    address.host, address.port);
    start_accepting(self);
    return true;
}

/* The old socket is closed first, since the new address may differ from it only in its host. */
bool z_server_listen(z_server *server, const listen_address *address, GError **error)
{
    if (listen_address_equal(address, &server->asked) && server->listener >= 0)
        return true;
    close_listener(server);
    if (!open_listener(server, *address, error)) {
        open_listener(server, (listen_address){server->asked.host, server->port}, NULL);
        return false;
    }
    g_free((char *)server->asked.host);
    server->asked = (listen_address){g_strdup(address->host), address->port};
    return true;
}

const char *z_server_address(const z_server *server)
{
    return server->address;
}

z_server *z_server_new(quotas *quotas, request_counts *counts, z_settings settings)
{
    z_server *self = g_new(z_server, 1);
    *self = (z_server){.connections = {settings, quotas, .counts = counts},
                       .listener = -1,
                       .pause = timer_new(settings.services->loop, start_accepting, self)};
    return self;
}

/* A session from afar must not get the rights of a config that listens only on loopback. */
void z_server_reconfigure(z_server *server, z_settings settings)
{
    bool has_moved = !listen_address_equal(&settings.config->z3950_listen,
                                           &server->connections.settings.config->z3950_listen);
    server->connections.settings = settings;
    if (has_moved)
        z_connections_shut_down(&server->connections);
}

void z_server_stop(z_server *server)
{
    close_listener(server);
    z_connections_shut_down(&server->connections);
}

bool z_server_has_connections(const z_server *server)
{
    return server->connections.open.length > 0;
}

void z_server_free(z_server *server)
{
    close_listener(server);
    z_connections_clear(&server->connections);
    timer_free(server->pause);
    g_free((char *)server->asked.host);
    g_free(server);
}
