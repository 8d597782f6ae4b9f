#include "gateway/server/server.h"

#include "base/error.h"
#include "gateway/server/listener.h"
#include "gateway/server/routes.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>

enum {
    IDLE_SECONDS = 60,
    MOST_CONNECTIONS = 20000,
    ROOM_FOR_HEADERS = 32 * 1024,
    PART_SIZE = 16 * 1024
};

struct server {
    loop *loop;
    searcher *searcher;
    const site *site;
    const config *config;
    char *url;
    GRegex *host_shape;
    struct MHD_Daemon *daemon;
    watch *events;
    timer *next_run;
    GQueue waiting;
};

typedef struct {
    exchange exchange;
    server *server;
    struct MHD_Connection *connection;
    enum { NEW, RECEIVING, HANDLED } stage;
    size_t received;
    size_t sent; /* of a reply that goes in parts */

    /* While its connection is suspended. */
    bool is_waiting;
    GList link;
    watch *departure;
} visit;

static void run_daemon(void *context)
{
    server *self = context;
    timer_stop(self->next_run);
    MHD_run(self->daemon);
    MHD_UNSIGNED_LONG_LONG delay;
    if (MHD_get_timeout(self->daemon, &delay) == MHD_YES)
        timer_start(self->next_run, (milliseconds)delay);
}

static void resume(visit *self)
{
    if (!self->is_waiting)
        return;
    self->is_waiting = false;
    g_queue_unlink(&self->server->waiting, &self->link);
    g_clear_pointer(&self->departure, watch_free);
    MHD_resume_connection(self->connection);
    timer_start(self->server->next_run, 0);
}

static void on_more(exchange *exchange)
{
    resume((visit *)exchange);
}

static void abandon(visit *self)
{
    loop_fn *give_up = self->exchange.abandon;
    self->exchange.abandon = NULL;
    if (give_up)
        give_up(self->exchange.abandon_context);
    resume(self);
}

static int socket_of(const visit *self)
{
    return MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* libmicrohttpd does not notice a client leaving a suspended connection. */
static void check_departure(void *context)
{
    visit *self = context;
    char byte;
    ssize_t count = recv(socket_of(self), &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    if (count > 0) /* its next request */
        g_clear_pointer(&self->departure, watch_free);
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        abandon(self);
}

static void suspend(visit *self)
{
    self->is_waiting = true;
    g_queue_push_tail_link(&self->server->waiting, &self->link);
    self->departure =
        watch_new(self->server->loop, socket_of(self), WATCH_READ, check_departure, self);
    MHD_suspend_connection(self->connection);
}

static ssize_t send_part(void *context, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    visit *self = context;
    const exchange *answer = &self->exchange;
    size_t count = MIN(answer->reply->len - self->sent, room);
    memcpy(buffer, answer->reply->str + self->sent, count);
    self->sent += count;
    if (count > 0)
        return (ssize_t)count;
    if (!answer->abandon)
        return answer->is_unfinished ? MHD_CONTENT_READER_END_WITH_ERROR
                                     : MHD_CONTENT_READER_END_OF_STREAM;
    suspend(self);
    return 0;
}

static enum MHD_Result send_reply(visit *self)
{
    const exchange *answer = &self->exchange;
    struct MHD_Response *response =
        answer->is_unfinished
            ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PART_SIZE, send_part, self, NULL)
            : MHD_create_response_from_buffer(answer->reply->len, answer->reply->str,
                                              MHD_RESPMEM_PERSISTENT);
    for (guint i = 0; i < answer->headers->len; i += 2)
        MHD_add_response_header(response, answer->headers->pdata[i], answer->headers->pdata[i + 1]);
    enum MHD_Result result = MHD_queue_response(self->connection, answer->status, response);
    MHD_destroy_response(response);
    return result;
}

static const char *header(const exchange *request, const char *name)
{
    const visit *self = (const visit *)request;
    const char *value = MHD_lookup_connection_value(self->connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static const char *caller_of(const visit *self)
{
    const struct sockaddr *peer =
        MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    char address[NI_MAXHOST] = "";
    getnameinfo(peer, sizeof(struct sockaddr_in6), address, sizeof address, NULL, 0,
                NI_NUMERICHOST);
    return arena_strdup(self->exchange.arena, address);
}

/* NULL if the request's Host is not fit to be put in a link. */
static const char *base_url_of(const visit *self)
{
    const server *owner = self->server;
    const char *host = header(&self->exchange, MHD_HTTP_HEADER_HOST);
    if (owner->config->public_url || !*host)
        return owner->config->public_url ? owner->config->public_url : owner->url;
    const char *url = arena_printf(self->exchange.arena, "http://%s", host);
    bool valid = g_regex_match(owner->host_shape, host, 0, NULL) &&
                 g_uri_is_valid(url, G_URI_FLAGS_ENCODED, NULL);
    return valid ? url : NULL;
}

static void handle(visit *self, const char *path, const char *method)
{
    exchange *request = &self->exchange;
    size_t limit = self->server->config->limits.request_body;
    self->stage = HANDLED;
    request->method = method;
    request->content_type = header(&self->exchange, MHD_HTTP_HEADER_CONTENT_TYPE);
    request->accept = header(&self->exchange, MHD_HTTP_HEADER_ACCEPT);
    request->caller = caller_of(self);
    request->base_url = base_url_of(self);
    if (self->received > limit)
        exchange_say(request, HTTP_TOO_LARGE,
                     "The body is longer than %zu bytes (limits: request-body).", limit);
    else if (!request->base_url)
        exchange_say(request, HTTP_BAD_REQUEST, "The Host header is not a host name or address.");
    else
        routes_dispatch(request, path);
}

static enum MHD_Result receive(visit *self, const char *bytes, size_t *size)
{
    size_t limit = self->server->config->limits.request_body;
    self->received += *size;
    if (self->received <= limit)
        g_string_append_len(self->exchange.body, bytes, (gssize)*size);
    *size = 0;
    /* No reply can be sent in the middle of a body, so one that never ends is cut off. */
    return self->received <= 16 * limit ? MHD_YES : MHD_NO;
}

/* This is called for the headers, for each piece of the body, at the end, and after resuming. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **state)
{
    (void)context, (void)connection, (void)version;
    visit *self = *state;
    if (self->stage == NEW) {
        self->stage = RECEIVING;
        size_t announced =
            g_ascii_strtoull(header(&self->exchange, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10);
        if (announced <= self->server->config->limits.request_body)
            return MHD_YES;
        self->received = announced;
    }
    if (*size > 0)
        return receive(self, bytes, size);
    if (self->stage == HANDLED)
        return self->exchange.status ? send_reply(self) : MHD_NO;

    handle(self, path, method);
    if (self->exchange.status)
        return send_reply(self);
    suspend(self);
    return MHD_YES;
}

/* Only here can the query be had as it was sent. */
static void *begin_visit(void *context, const char *uri, struct MHD_Connection *connection)
{
    server *owner = context;
    arena *memory = arena_new();
    const char *query = uri ? strchr(uri, '?') : NULL;
    visit *self = arena_array(memory, visit, 1);
    *self = (visit){.exchange = {.arena = memory,
                                 .loop = owner->loop,
                                 .searcher = owner->searcher,
                                 .site = owner->site,
                                 .query = arena_strdup(memory, query ? query + 1 : ""),
                                 .body = g_string_new(NULL),
                                 .reply = g_string_new(NULL),
                                 .headers = g_ptr_array_new(),
                                 .header = header,
                                 .has_more = on_more},
                    .server = owner,
                    .connection = connection,
                    .link.data = self};
    return self;
}

static void end_visit(void *context, struct MHD_Connection *connection, void **state,
                      enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)connection, (void)reason;
    visit *self = g_steal_pointer(state);
    if (!self)
        return;
    abandon(self);
    g_string_free(self->exchange.body, true);
    g_string_free(self->exchange.reply, true);
    g_ptr_array_unref(self->exchange.headers);
    arena_free(self->exchange.arena);
}

/* At its limit of connections the daemon stops accepting, and starts again only when it is run. */
static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode change)
{
    (void)connection, (void)state;
    const server *self = context;
    if (change == MHD_CONNECTION_NOTIFY_CLOSED)
        timer_start(self->next_run, 0);
}

static struct MHD_Daemon *start_daemon(server *self, int fd)
{
    /* Half of the descriptors are left for sources. Percent-encoding triples a query. */
    unsigned connections = MIN(listener_most_files() / 2, MOST_CONNECTIONS);
    size_t memory = 3 * self->config->cql.max_length + ROOM_FOR_HEADERS;
    /* clang-format off */
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, self,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_LIMIT, connections,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_URI_LOG_CALLBACK, begin_visit, self,
        MHD_OPTION_NOTIFY_COMPLETED, end_visit, self,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, self,
        MHD_OPTION_END);
    /* clang-format on */
}

server *server_start(loop *loop, searcher *searcher, const site *site, GError **error)
{
    const config *settings = searcher_config(searcher);
    listen_address address = settings->listen;
    int fd = listener_open(&address, error);
    if (fd < 0)
        return NULL;

    g_autoptr(server) self = g_new(server, 1);
    *self = (server){
        .loop = loop,
        .searcher = searcher,
        .site = site,
        .config = settings,
        .url = listen_address_url(&address),
        .host_shape = g_regex_new("^([\\w.-]{1,253}|\\[[[:xdigit:]:.]{2,45}\\])(:\\d{1,5})?\\z",
                                  G_REGEX_RAW, 0, NULL),
        .next_run = timer_new(loop, run_daemon, self),
    };
    self->daemon = start_daemon(self, fd);
    if (!self->daemon) {
        error_set(error, "cannot start the HTTP server: %s", g_strerror(errno));
        return NULL;
    }
    int events = MHD_get_daemon_info(self->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    self->events = watch_new(loop, events, WATCH_READ, run_daemon, self);
    timer_start(self->next_run, 0);
    return g_steal_pointer(&self);
}

void server_stop(server *server)
{
    while (server->waiting.head)
        abandon(server->waiting.head->data);
    g_clear_pointer(&server->events, watch_free);
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
    timer_free(server->next_run);
    g_regex_unref(server->host_shape);
    g_free(server->url);
    g_free(server);
}

const char *server_url(const server *server)
{
    return server->url;
}
