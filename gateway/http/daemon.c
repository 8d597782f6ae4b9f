#include "gateway/http/daemon.h"

#include "base/error.h"
#include "gateway/http/listener.h"
#include "gateway/http/request.h"

#include <errno.h>
#include <unistd.h>

/* A client that has just connected has a moment to send its request. */
enum { ROOM_FOR_HEADERS = 32 * 1024, LAST_CALL = 30, MOST_CONNECTIONS = 1000000 };

struct http_daemon {
    server_state *state;
    struct MHD_Daemon *daemon;
    watch *events;
    milliseconds last_call;
};

static void run(void *context)
{
    http_daemon *self = context;
    server_state *state = self->state;
    timer_stop(state->next_run);
    MHD_run(self->daemon);
    MHD_UNSIGNED_LONG_LONG delay = G_MAXINT;
    MHD_get_timeout(self->daemon, &delay);
    delay = timer_is_running(state->next_run) ? 0 : delay;
    if (state->is_closing && state->visits.length == 0 && loop_now(state->loop) >= self->last_call)
        loop_stop(state->loop);
    timer_start(state->next_run,
                (milliseconds)MIN(delay, state->is_closing ? LAST_CALL : G_MAXINT));
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **state)
{
    (void)context, (void)connection;
    return http_request_proceed(*state, path, method, version, bytes, size);
}

static http_connection *http_connection_at(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* The guest owns the visit, since libmicrohttpd does not tell of the end of every request. */
static void *on_first_line(void *context, const char *target, struct MHD_Connection *connection)
{
    (void)context;
    http_connection *sender = http_connection_at(connection);
    g_clear_pointer(&sender->served, http_request_end);
    sender->served = http_request_begin(sender, connection, target ? target : "");
    /* The visit has its copy. libmicrohttpd would parse the query next, and never answer if that
     * used up the connection's memory. */
    char *query = target ? strchr(target, '?') : NULL;
    if (query)
        query[1] = '\0';
    return sender->served;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)state, (void)reason;
    g_clear_pointer(&http_connection_at(connection)->served, http_request_end);
}

/* At its limit of connections the daemon stops accepting, and starts again only when it is run. */
static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode change)
{
    server_state *owner = context;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = http_connection_new(owner, connection);
        return;
    }
    g_clear_pointer(&((http_connection *)*state)->served, http_request_end);
    http_connection_free(*state);
    timer_start(owner->next_run, 0);
}

/* libmicrohttpd wants a certificate for good. Each guest is given the newest in its place. */
static int no_certificate(void)
{
    return -1;
}

static struct MHD_Daemon *start(server_state *state, int listener)
{
    /* Percent-encoding triples a query. */
    size_t memory = 3 * state->generation->config->cql.max_length + ROOM_FOR_HEADERS;
    bool is_secure = state->generation->certificate;
    /* clang-format off */
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (is_secure ? MHD_USE_TLS : 0),
        0, NULL, NULL, on_request, NULL,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)state->most_connections,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)HTTP_CONNECTION_IDLE_SECONDS,
        MHD_OPTION_URI_LOG_CALLBACK, on_first_line, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, state,
        is_secure ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, no_certificate,
        MHD_OPTION_HTTPS_PRIORITIES, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1",
        MHD_OPTION_END);
    /* clang-format on */
}

http_daemon *daemon_start(server_state *state, int listener, GError **error)
{
    /* Half of the descriptors are left for sources. */
    state->most_connections = MIN(listener_most_files() / 2, MOST_CONNECTIONS);
    struct MHD_Daemon *started = start(state, listener);
    if (!started) {
        error_set(error, "cannot start the HTTP server: %s", g_strerror(errno));
        return NULL;
    }
    http_daemon *self = g_new(http_daemon, 1);
    int events = MHD_get_daemon_info(started, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    *self = (http_daemon){state, started, watch_new(state->loop, events, WATCH_READ, run, self), 0};
    state->next_run = timer_new(state->loop, run, self);
    state->run_now = run;
    state->daemon = self;
    timer_start(state->next_run, 0);
    return self;
}

void daemon_close_doors(http_daemon *daemon)
{
    server_state *state = daemon->state;
    /* Those that the kernel has accepted already are served too. */
    for (size_t before = G_MAXSIZE; before != state->traffic.connections.all;) {
        before = state->traffic.connections.all;
        state->is_closing = true;
        MHD_run(daemon->daemon);
    }
    close(MHD_quiesce_daemon(daemon->daemon));
    daemon->last_call = loop_now(state->loop) + LAST_CALL;
    timer_start(state->next_run, 0);
}

void daemon_stop(http_daemon *daemon)
{
    for (GList *link = daemon->state->visits.head; link; link = link->next)
        http_request_abandon(link->data);
    watch_free(daemon->events);
    MHD_stop_daemon(daemon->daemon);
    timer_free(daemon->state->next_run);
    g_free(daemon);
}
