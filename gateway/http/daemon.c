#include "gateway/http/daemon.h"

#include "base/error.h"
#include "gateway/http/listener.h"
#include "gateway/http/request.h"

#include <errno.h>
#include <unistd.h>

/* A client that has just connected has a moment to send its request. */
enum { ROOM_FOR_HEADERS = 32 * 1024, LAST_CALL = 30, MOST_CONNECTIONS = 1000000 };

struct http_daemon {
    house *house;
    struct MHD_Daemon *daemon;
    watch *events;
    milliseconds last_call;
};

static void run(void *context)
{
    http_daemon *self = context;
    house *house = self->house;
    timer_stop(house->next_run);
    MHD_run(self->daemon);
    MHD_UNSIGNED_LONG_LONG delay = G_MAXINT;
    MHD_get_timeout(self->daemon, &delay);
    delay = timer_is_running(house->next_run) ? 0 : delay;
    if (house->is_closing && house->visits.length == 0 && loop_now(house->loop) >= self->last_call)
        loop_stop(house->loop);
    timer_start(house->next_run,
                (milliseconds)MIN(delay, house->is_closing ? LAST_CALL : G_MAXINT));
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **state)
{
    (void)context, (void)connection;
    return visit_proceed(*state, path, method, version, bytes, size);
}

static guest *guest_at(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* The guest owns the visit, since libmicrohttpd does not tell of the end of every request. */
static void *on_first_line(void *context, const char *target, struct MHD_Connection *connection)
{
    (void)context;
    guest *sender = guest_at(connection);
    g_clear_pointer(&sender->visit, visit_end);
    sender->visit = visit_begin(sender, connection, target ? target : "");
    /* The visit has its copy. libmicrohttpd would parse the query next, and never answer if that
     * used up the connection's memory. */
    char *query = target ? strchr(target, '?') : NULL;
    if (query)
        query[1] = '\0';
    return sender->visit;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)state, (void)reason;
    g_clear_pointer(&guest_at(connection)->visit, visit_end);
}

/* At its limit of connections the daemon stops accepting, and starts again only when it is run. */
static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode change)
{
    house *owner = context;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = guest_new(owner, connection);
        return;
    }
    g_clear_pointer(&((guest *)*state)->visit, visit_end);
    guest_free(*state);
    timer_start(owner->next_run, 0);
}

/* libmicrohttpd wants a certificate for good. Each guest is given the newest in its place. */
static int no_certificate(void)
{
    return -1;
}

static struct MHD_Daemon *start(house *house, int listener)
{
    /* Percent-encoding triples a query. */
    size_t memory = 3 * house->edition->config->cql.max_length + ROOM_FOR_HEADERS;
    bool is_secure = house->edition->certificate;
    /* clang-format off */
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (is_secure ? MHD_USE_TLS : 0),
        0, NULL, NULL, on_request, NULL,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)house->most_connections,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)GUEST_IDLE_SECONDS,
        MHD_OPTION_URI_LOG_CALLBACK, on_first_line, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, house,
        is_secure ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, no_certificate,
        MHD_OPTION_HTTPS_PRIORITIES, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1",
        MHD_OPTION_END);
    /* clang-format on */
}

http_daemon *daemon_start(house *house, int listener, GError **error)
{
    /* Half of the descriptors are left for sources. */
    house->most_connections = MIN(listener_most_files() / 2, MOST_CONNECTIONS);
    struct MHD_Daemon *started = start(house, listener);
    if (!started) {
        error_set(error, "cannot start the HTTP server: %s", g_strerror(errno));
        return NULL;
    }
    http_daemon *self = g_new(http_daemon, 1);
    int events = MHD_get_daemon_info(started, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    *self = (http_daemon){house, started, watch_new(house->loop, events, WATCH_READ, run, self), 0};
    house->next_run = timer_new(house->loop, run, self);
    house->run_now = run;
    house->daemon = self;
    timer_start(house->next_run, 0);
    return self;
}

void daemon_close_doors(http_daemon *daemon)
{
    house *house = daemon->house;
    /* Those that the kernel has accepted already are served too. */
    for (size_t before = G_MAXSIZE; before != house->traffic.connections.all;) {
        before = house->traffic.connections.all;
        house->is_closing = true;
        MHD_run(daemon->daemon);
    }
    close(MHD_quiesce_daemon(daemon->daemon));
    daemon->last_call = loop_now(house->loop) + LAST_CALL;
    timer_start(house->next_run, 0);
}

void daemon_stop(http_daemon *daemon)
{
    for (GList *link = daemon->house->visits.head; link; link = link->next)
        visit_abandon(link->data);
    watch_free(daemon->events);
    MHD_stop_daemon(daemon->daemon);
    timer_free(daemon->house->next_run);
    g_free(daemon);
}
