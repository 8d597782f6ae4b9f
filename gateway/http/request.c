#include "gateway/http/request.h"

#include "gateway/http/cors.h"
#include "gateway/http/proxy_headers.h"
#include "gateway/http/request_body.h"
#include "gateway/http/request_log.h"

#include <poll.h>
#include <string.h>

enum { PIECE_SIZE = 16 * 1024 };

struct http_request {
    http_message message;
    http_server *server;
    http_connection *connection;
    const config *config; /* The newest when the request began. */
    void *handler_state;
    GList link;
    milliseconds began;
    const char *version;

    enum { AWAITING_HEADERS, RECEIVING_BODY, RECEIVED } stage;
    request_body body;

    bool has_reply;  /* The reply, or its first part, is ready. */
    bool is_sending; /* The headers have gone to libmicrohttpd. */
    size_t sent_of_part;
    size_t sent_before_part;
    bool is_suspended;
    GList resuming;      /* in the server's queue, while its `data` is set */
    watch *client_watch; /* or NULL */
    http_callback after_turn;
};

/* ---- Waiting ---- */

static bool is_waiting(const http_message *message)
{
    return message->when_client_leaves.function;
}

static void resume(http_request *self)
{
    if (!self->is_suspended)
        return;
    self->is_suspended = false;
    g_clear_pointer(&self->client_watch, watch_free);
    self->resuming.data = self;
    g_queue_push_tail_link(&self->server->resuming, &self->resuming);
    timer_start(self->server->next_run, 0);
}

void http_request_resume_now(http_request *request)
{
    if (!g_steal_pointer(&request->resuming.data))
        return;
    g_queue_unlink(&request->server->resuming, &request->resuming);
    MHD_resume_connection(request->connection->handle);
}

/* HTTP/1.0 has no chunks, so there an orderly close would pass for the end of the reply. */
static void reset_if_cut_short(const http_request *self)
{
    if (self->is_sending && self->message.is_unfinished &&
        g_str_equal(self->version, MHD_HTTP_VERSION_1_0) &&
        !g_str_equal(self->message.method, "HEAD"))
        http_connection_reset(self->connection);
}

void http_request_cancel(http_request *request)
{
    http_message *message = &request->message;
    reset_if_cut_short(request);
    g_clear_pointer(&message->task, task_cancel);
    loop_fn *cancel = g_steal_pointer(&message->when_client_leaves.function);
    if (cancel)
        cancel(message->when_client_leaves.context);
    resume(request);
    http_request_resume_now(request);
}

/* The socket is also readable when the client sends its next request early. A task that is out is
 * left to end, since it cannot be stopped at once. */
static void on_client_readable(void *context)
{
    http_request *self = context;
    struct pollfd socket = {self->connection->fd, POLLRDHUP, 0};
    if (!self->message.task && poll(&socket, 1, 0) > 0)
        http_request_cancel(self);
    else
        g_clear_pointer(&self->client_watch, watch_free);
}

/* libmicrohttpd does not notice when a client leaves a suspended connection. */
static void watch_client(http_request *self)
{
    if (self->is_suspended && !self->message.task && !self->client_watch)
        self->client_watch = watch_new(self->server->loop, self->connection->fd, WATCH_READ,
                                       on_client_readable, self);
}

static void suspend(http_request *self)
{
    self->is_suspended = true;
    watch_client(self);
    MHD_suspend_connection(self->connection->handle);
}

static void start_turn(http_request *self, loop_fn *done)
{
    self->message.task =
        task_start(self->server->settings.tasks,
                   &(task_spec){self->message.client.name, .done = done, .context = self});
}

static void on_handlers_turn(void *context)
{
    http_request *self = context;
    self->message.task = NULL;
    self->after_turn.function(self->after_turn.context);
    watch_client(self);
}

static void wait_for_turn(http_message *message, loop_fn *go_on, void *context)
{
    http_request *self = (http_request *)message;
    self->after_turn = (http_callback){go_on, context};
    start_turn(self, on_handlers_turn);
}

/* ---- Sending the reply ---- */

/* If there is no room for the reply, a refusal takes its place. */
static bool count_memory(http_message *message)
{
    if (request_quota_set_reply_size(&message->quota, message->held_bytes + message->reply->len,
                                     ((http_request *)message)->is_sending))
        return true;
    message->is_unfinished = false;
    message->when_sent.function = NULL;
    http_message_discard_reply(message);
    g_string_free(message->reply, true);
    message->reply = g_string_new(NULL);
    http_message_retry_later(message, HTTP_UNAVAILABLE, 0, NO_BUFFERS);
    return false;
}

static void on_reply_written(http_message *message)
{
    http_request *self = (http_request *)message;
    if (!message->is_unfinished) {
        request_quota_end_search(&message->quota);
        http_message_release_held(message);
    }
    /* Once only the client is waited for, it has a limited time for each part. */
    if (!is_waiting(message)) {
        if (!count_memory(message))
            return;
        http_connection_set_stage(self->connection, STAGE_SENDING_REPLY,
                                  message->reply->len - self->sent_of_part);
    }
    self->has_reply = true;
    resume(self);
}

static void begin_next_part(http_request *self)
{
    http_message *message = &self->message;
    self->sent_before_part += self->sent_of_part;
    self->sent_of_part = 0;
    g_string_truncate(message->reply, 0);
    http_connection_set_stage(self->connection, STAGE_PREPARING_REPLY, 0);
    loop_fn *write_more = g_steal_pointer(&message->when_sent.function);
    write_more(message->when_sent.context);
}

static ssize_t send_piece(void *context, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    http_request *self = context;
    const http_message *message = &self->message;
    if (!message->task && message->when_sent.function && self->sent_of_part == message->reply->len)
        begin_next_part(self);

    size_t count = message->task ? 0 : MIN(message->reply->len - self->sent_of_part, room);
    if (count > 0) {
        memcpy(buffer, message->reply->str + self->sent_of_part, count);
        self->sent_of_part += count;
        return (ssize_t)count;
    }
    if (message->task || is_waiting(message)) {
        suspend(self);
        return 0;
    }
    reset_if_cut_short(self);
    return message->is_unfinished ? MHD_CONTENT_READER_END_WITH_ERROR
                                  : MHD_CONTENT_READER_END_OF_STREAM;
}

static void add_common_headers(http_request *self)
{
    http_message *message = &self->message;
    cors_add_headers(message, self->config->access.origins);
    if (message->is_private)
        http_message_add_header(message, "Cache-Control", "private");
    else if (config_has_users(self->config))
        http_message_add_header(message, "Vary", "Authorization, Cookie");
    if (!http_connection_keep_alive(self->connection))
        http_message_add_header(message, "Connection", "close");
}

static enum MHD_Result send_reply(http_request *self)
{
    const http_message *message = &self->message;
    self->is_sending = true;
    add_common_headers(self);
    struct MHD_Response *response =
        message->is_unfinished
            ? MHD_create_response_from_callback(message->whole_length ? message->whole_length
                                                                      : MHD_SIZE_UNKNOWN,
                                                PIECE_SIZE, send_piece, self, NULL)
            : MHD_create_response_from_buffer(message->reply->len, message->reply->str,
                                              MHD_RESPMEM_PERSISTENT);
    /* libmicrohttpd would send the last chunk even in reply to HEAD. */
    if (message->is_unfinished && g_str_equal(message->method, "HEAD"))
        MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    for (guint i = 0; i < message->headers->len; i += 2)
        MHD_add_response_header(response, message->headers->pdata[i],
                                message->headers->pdata[i + 1]);
    enum MHD_Result result =
        MHD_queue_response(self->connection->handle, message->status, response);
    MHD_destroy_response(response);
    return result;
}

/* ---- Receiving the request ---- */

static const char *find_header(const http_message *message, const char *name)
{
    const http_request *self = (const http_request *)message;
    const char *value =
        MHD_lookup_connection_value(self->connection->handle, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static void serve_or_refuse(http_request *self)
{
    http_message *message = &self->message;
    self->stage = RECEIVED;
    request_body_end(&self->body);
    http_connection_set_stage(self->connection, STAGE_PREPARING_REPLY, 0);

    message->base_url = proxy_headers_find_base_url(message, self->connection, self->config);
    if (self->connection->refusal) {
        http_message_retry_later(message, HTTP_UNAVAILABLE, 0, self->connection->refusal);
        return;
    }
    if (!request_body_check(&self->body))
        return;
    if (message->base_url)
        self->server->handler.serve(self->handler_state);
    else
        http_message_send_text(message, HTTP_BAD_REQUEST,
                               "The Host header is not a host name or address.");
}

static void on_turn_to_receive(void *context)
{
    http_request *self = context;
    http_server *server = self->server;
    self->message.task = NULL;
    resume(self);
    server->run_now(server);
}

static enum MHD_Result receive_piece(http_request *self, const char *bytes, size_t *size)
{
    request_body_add(&self->body, bytes, *size);
    *size = 0;
    /* libmicrohttpd hands over the chunks that it has read already, even while suspended. */
    if (self->is_suspended)
        return MHD_YES;
    if (request_body_is_far_too_long(&self->body))
        return MHD_NO;
    /* libmicrohttpd would read from every connection in one go. So the rest of a long body is read
     * a piece at a time, in its client's turns. */
    if (self->body.received > PIECE_SIZE) {
        start_turn(self, on_turn_to_receive);
        suspend(self);
    }
    return MHD_YES;
}

/* Returns false if the body is announced as so long that it is refused unread. */
static bool take_headers(http_request *self, const char *path, const char *method,
                         const char *version)
{
    http_message *message = &self->message;
    self->stage = RECEIVING_BODY;
    self->version = arena_strdup(message->arena, version);
    message->method = arena_strdup(message->arena, method);
    message->path = arena_strdup(message->arena, path);
    message->client = proxy_headers_find_client(message->arena, self->connection, self->config);
    message->quota.client = message->client.name;
    message->content_type = find_header(message, MHD_HTTP_HEADER_CONTENT_TYPE);
    size_t file_size =
        request_body_begin(&self->body, message, &self->config->limits, self->connection->handle,
                           self->server->handler.takes_upload(path));
    http_connection_set_stage(self->connection, STAGE_RECEIVING_BODY, file_size);
    return request_body_is_wanted(&self->body);
}

/* ---- From beginning to end ---- */

enum MHD_Result http_request_proceed(http_request *request, const char *path, const char *method,
                                     const char *version, const char *bytes, size_t *size)
{
    if (request->stage == AWAITING_HEADERS && take_headers(request, path, method, version))
        return MHD_YES;
    if (*size > 0)
        return receive_piece(request, bytes, size);
    if (request->stage != RECEIVED)
        serve_or_refuse(request);
    else if (!request->has_reply) /* It was resumed because it has been cancelled. */
        return MHD_NO;
    if (request->has_reply && !request->message.task)
        return send_reply(request);
    suspend(request);
    return MHD_YES;
}

static void close_connection(void *context)
{
    http_connection_close(context);
}

http_request *http_request_begin(http_connection *connection, const char *target)
{
    static const http_transport transport = {find_header, on_reply_written, count_memory,
                                             wait_for_turn};
    http_server *server = connection->server;
    arena *memory = arena_new();
    size_t path_length = strcspn(target, "?");
    http_request *self = arena_array(memory, http_request, 1);
    *self = (http_request){.message = http_message_new(&transport, memory),
                           .server = server,
                           .connection = connection,
                           .config = server->settings.config,
                           .link.data = self,
                           .began = loop_now(server->loop)};
    self->message.sent_path = arena_strndup(memory, target, path_length);
    self->message.query = arena_strdup(memory, target + path_length + !!target[path_length]);
    self->message.quota = (request_quota){server->quotas, self->config,
                                          .close_now = close_connection, .context = connection};
    self->handler_state = server->handler.begin(server->handler.context, &self->message);
    g_queue_push_tail_link(&server->requests, &self->link);
    http_connection_set_stage(connection, STAGE_RECEIVING_HEADERS, 0);
    return self;
}

static void log_request(const http_request *self, unsigned status, milliseconds time)
{
    const http_message *message = &self->message;
    bool shows_query = self->config->logs_queries;
    access_log_write(
        self->server->settings.access_log,
        &(logged_request){.client = &message->client,
                          .user = message->user,
                          .method = message->method,
                          .path = message->sent_path,
                          .parameters = shows_query ? request_log_parameters(message) : NULL,
                          .version = self->version,
                          .status = status,
                          .bytes = self->sent_before_part + message->reply->len,
                          .time = time,
                          .search = message->search,
                          .shows_query = shows_query});
}

void http_request_end(http_request *request)
{
    http_server *server = request->server;
    http_message *message = &request->message;
    http_request_cancel(request);
    request_quota_release(&message->quota);
    unsigned status = request->stage == AWAITING_HEADERS ? 0
                      : request->has_reply               ? message->status
                                                         : HTTP_CLIENT_LEFT;
    milliseconds time = loop_now(server->loop) - request->began;
    if (status && server->settings.access_log >= 0)
        log_request(request, status, time);
    http_connection_set_stage(request->connection, STAGE_IDLE, 0);
    g_queue_unlink(&server->requests, &request->link);
    request_body_end(&request->body);
    server->handler.end(request->handler_state, status, time);
    http_message_clear(message);
    arena_free(message->arena);
}
