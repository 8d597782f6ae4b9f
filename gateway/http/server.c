#include "gateway/http/server.h"

#include "base/error.h"
#include "base/io/tls.h"
#include "gateway/http/request.h"

#include <errno.h>
#include <unistd.h>

enum { ROOM_FOR_HEADERS = 32 * 1024 };

/* When the server closes, a client that has just connected has this long to send its request. */
enum { TIME_FOR_LAST_REQUESTS = 30 };

/* libmicrohttpd serves all resumed connections in one run, but accepts only about ten new ones.
 * With fewer than that, a burst of replies neither holds up the loop nor fills the kernel's queue
 * of new connections. */
enum { RESUMED_AT_ONCE = 8 };

static void run_daemon(void *context)
{
    http_server *self = context;
    timer_stop(self->next_run);
    for (int i = 0; i < RESUMED_AT_ONCE && self->resuming.head; i++)
        http_request_resume_now(self->resuming.head->data);
    MHD_run(self->daemon);
    MHD_UNSIGNED_LONG_LONG delay = G_MAXINT;
    MHD_get_timeout(self->daemon, &delay);
    delay = timer_is_running(self->next_run) || self->resuming.head ? 0 : delay;
    if (self->is_closing && self->requests.length == 0 &&
        loop_now(self->loop) >= self->earliest_stop)
        self->when_idle.function(self->when_idle.context);
    timer_start(self->next_run,
                (milliseconds)MIN(delay, self->is_closing ? TIME_FOR_LAST_REQUESTS : G_MAXINT));
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *handle, const char *path,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *size, void **request)
{
    (void)context, (void)handle;
    return http_request_proceed(*request, path, method, version, bytes, size);
}

static http_connection *connection_of(struct MHD_Connection *handle)
{
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* The connection owns the request, since libmicrohttpd does not report the end of every request. */
static void *on_first_line(void *context, const char *target, struct MHD_Connection *handle)
{
    (void)context;
    http_connection *connection = connection_of(handle);
    g_clear_pointer(&connection->request, http_request_end);
    connection->request = http_request_begin(connection, target ? target : "");
    /* The request has its own copy of the query, so libmicrohttpd's is cut off. It would parse the
     * query next, and would never answer if that used up the connection's memory. */
    char *query = target ? strchr(target, '?') : NULL;
    if (query)
        query[1] = '\0';
    return connection->request;
}

static void on_completed(void *context, struct MHD_Connection *handle, void **request,
                         enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)request, (void)reason;
    g_clear_pointer(&connection_of(handle)->request, http_request_end);
}

static void on_connection(void *context, struct MHD_Connection *handle, void **connection,
                          enum MHD_ConnectionNotificationCode change)
{
    http_server *self = context;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *connection = http_connection_new(self, handle);
        return;
    }
    g_clear_pointer(&((http_connection *)*connection)->request, http_request_end);
    http_connection_free(*connection);
    /* At its limit of connections the daemon stops accepting, and starts again only when it is run.
     */
    timer_start(self->next_run, 0);
}

/* libmicrohttpd would keep one certificate for good. So it gets none, and each new connection is
 * given the newest. */
static int no_certificate(void)
{
    return -1;
}

static struct MHD_Daemon *start_daemon(http_server *self, int listener)
{
    /* Percent-encoding can triple a query's length. */
    size_t memory = 3 * self->settings.config->cql.max_length + ROOM_FOR_HEADERS;
    bool is_secure = self->settings.certificate;
    /* clang-format off */
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (is_secure ? MHD_USE_TLS : 0),
        0, NULL, NULL, on_request, NULL,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)self->quotas->most_connections,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)HTTP_IDLE_SECONDS,
        MHD_OPTION_URI_LOG_CALLBACK, on_first_line, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, self,
        is_secure ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, no_certificate,
        MHD_OPTION_HTTPS_PRIORITIES, TLS_SERVER_PRIORITIES,
        MHD_OPTION_END);
    /* clang-format on */
}

http_server *http_server_start(loop *loop, int listener, const char *url, quotas *quotas,
                               http_settings settings, http_handler handler, GError **error)
{
    g_autofree http_server *self = g_new(http_server, 1);
    *self = (http_server){loop, url, quotas, settings, handler, .run_now = run_daemon};
    self->daemon = start_daemon(self, listener);
    if (!self->daemon) {
        error_set(error, "cannot start the HTTP server: %s", g_strerror(errno));
        return NULL;
    }
    int events = MHD_get_daemon_info(self->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    self->events = watch_new(loop, events, WATCH_READ, run_daemon, self);
    self->next_run = timer_new(loop, run_daemon, self);
    timer_start(self->next_run, 0);
    return g_steal_pointer(&self);
}

void http_server_reconfigure(http_server *server, http_settings settings)
{
    server->settings = settings;
}

void http_server_stop_accepting(http_server *server, loop_fn *idle, void *context)
{
    server->is_closing = true;
    server->when_idle = (http_callback){idle, context};
    /* Connections that the kernel has accepted already are served too. */
    for (size_t before = G_MAXSIZE; before != server->quotas->connections.total;) {
        before = server->quotas->connections.total;
        MHD_run(server->daemon);
    }
    close(MHD_quiesce_daemon(server->daemon));
    server->earliest_stop = loop_now(server->loop) + TIME_FOR_LAST_REQUESTS;
    timer_start(server->next_run, 0);
}

void http_server_free(http_server *server)
{
    server->is_closing = true;
    for (GList *link = server->requests.head; link; link = link->next)
        http_request_cancel(link->data);
    watch_free(server->events);
    MHD_stop_daemon(server->daemon);
    timer_free(server->next_run);
    g_free(server);
}
