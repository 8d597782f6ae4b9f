#include "gateway/http/request.h"

#include "gateway/access/request_quota.h"
#include "gateway/http/access_log.h"
#include "gateway/http/cors.h"
#include "gateway/http/proxy_headers.h"

#include <poll.h>
#include <string.h>

/* The last is nginx's word for a client that has left. */
enum { PART_SIZE = 16 * 1024, HTTP_DEPARTED = 499 };

struct http_request {
    exchange exchange;
    server_state *state;
    http_connection *conn;
    config_generation *generation;
    struct MHD_Connection *connection;
    GList link;
    milliseconds began;
    const char *path; /* these two are for the log */
    const char *version;
    caller caller;
    const route *route; /* or NULL */

    enum { NEW, RECEIVING, HANDLED } stage;
    struct MHD_PostProcessor *upload; /* or NULL */
    size_t most_body;
    size_t received;
    bool is_cut_short; /* for lack of room */
    request_quota quota;

    bool has_reply;     /* or its first part */
    bool is_sending;    /* the headers have gone to libmicrohttpd */
    size_t sent;        /* of what is in the exchange's reply, when that goes in parts */
    size_t sent_before; /* that is no longer in it */
    bool is_suspended;
    watch *departure;
};

/* An upload's limit is on the document, without the headers of its form. */
static bool is_too_long(const http_request *self)
{
    return self->received > self->most_body + (self->exchange.is_upload ? PART_SIZE : 0) ||
           self->exchange.body->len > self->most_body;
}

static const char *header(const exchange *request, const char *name)
{
    const http_request *self = (const http_request *)request;
    const char *value = MHD_lookup_connection_value(self->connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static void resume(http_request *self)
{
    if (!self->is_suspended)
        return;
    self->is_suspended = false;
    g_clear_pointer(&self->departure, watch_free);
    MHD_resume_connection(self->connection);
    timer_start(self->state->next_run, 0);
}

/* Counts the reply's memory. If there is no room, it answers with a refusal in its place. */
static bool hold_reply(exchange *answer)
{
    http_request *self = (http_request *)answer;
    if (request_quota_hold_reply(&self->quota, answer->page_memory + answer->reply->len,
                                 self->is_sending))
        return true;
    answer->is_unfinished = false;
    answer->when_sent = NULL;
    exchange_take_back(answer);
    g_string_free(answer->reply, true);
    answer->reply = g_string_new(NULL);
    exchange_postpone(answer, HTTP_UNAVAILABLE, 0, NO_BUFFERS);
    return false;
}

static void on_more(exchange *answer)
{
    http_request *self = (http_request *)answer;
    if (!answer->is_unfinished) {
        request_quota_end_search(&self->quota);
        exchange_drop_page(answer);
    }
    if (!answer->abandon && !hold_reply(answer))
        return;
    /* While the client is waited for, it has a limited time for each part. */
    if (!answer->abandon)
        http_connection_begin(self->conn, HTTP_CONNECTION_READS, answer->reply->len - self->sent);
    self->has_reply = true;
    resume(self);
}

/* Without chunks, an orderly close would pass for the end of the reply. */
static void show_break(const http_request *self)
{
    if (self->is_sending && self->exchange.is_unfinished &&
        g_str_equal(self->version, MHD_HTTP_VERSION_1_0) &&
        !g_str_equal(self->exchange.method, "HEAD"))
        http_connection_reset(self->conn);
}

void http_request_abandon(http_request *served)
{
    show_break(served);
    g_clear_pointer(&served->exchange.task, task_cancel);
    loop_fn *give_up = g_steal_pointer(&served->exchange.abandon);
    if (give_up)
        give_up(served->exchange.abandon_context);
    resume(served);
}

/* libmicrohttpd does not notice a client leaving a suspended connection. */
static void check_departure(void *context)
{
    http_request *self = context;
    struct pollfd socket = {self->conn->fd, POLLRDHUP, 0};
    if (!self->exchange.task && poll(&socket, 1, 0) > 0)
        http_request_abandon(self);
    else /* it is its next request; or a task is out, which soon ends and cannot stop at once */
        g_clear_pointer(&self->departure, watch_free);
}

static void watch_for_departure(http_request *self)
{
    if (self->is_suspended && !self->exchange.task)
        self->departure =
            watch_new(self->state->loop, self->conn->fd, WATCH_READ, check_departure, self);
}

static void suspend(http_request *self)
{
    self->is_suspended = true;
    watch_for_departure(self);
    MHD_suspend_connection(self->connection);
}

static void begin_next_part(http_request *self)
{
    exchange *answer = &self->exchange;
    self->sent_before += self->sent;
    self->sent = 0;
    g_string_truncate(answer->reply, 0);
    http_connection_begin(self->conn, HTTP_CONNECTION_WAITS, 0);
    loop_fn *go_on = g_steal_pointer(&answer->when_sent);
    go_on(answer);
}

static ssize_t send_part(void *context, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    http_request *self = context;
    const exchange *answer = &self->exchange;
    if (!answer->task && answer->when_sent && self->sent == answer->reply->len)
        begin_next_part(self);

    size_t count = answer->task ? 0 : MIN(answer->reply->len - self->sent, room);
    if (count > 0) {
        memcpy(buffer, answer->reply->str + self->sent, count);
        self->sent += count;
        return (ssize_t)count;
    }
    if (answer->task || answer->abandon) {
        suspend(self);
        return 0;
    }
    show_break(self);
    return answer->is_unfinished ? MHD_CONTENT_READER_END_WITH_ERROR
                                 : MHD_CONTENT_READER_END_OF_STREAM;
}

static enum MHD_Result send_reply(http_request *self)
{
    exchange *answer = &self->exchange;
    self->is_sending = true;
    cors_add_headers(answer);
    if (answer->is_private)
        exchange_add_header(answer, "Cache-Control", "private");
    else if (g_hash_table_size(answer->config->access.users) > 0)
        exchange_add_header(answer, "Vary", "Authorization");
    if (!http_connection_may_stay(self->conn))
        exchange_add_header(answer, "Connection", "close");
    struct MHD_Response *response =
        answer->is_unfinished
            ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PART_SIZE, send_part, self, NULL)
            : MHD_create_response_from_buffer(answer->reply->len, answer->reply->str,
                                              MHD_RESPMEM_PERSISTENT);
    /* libmicrohttpd would send the last chunk even in reply to HEAD. */
    if (answer->is_unfinished && g_str_equal(answer->method, "HEAD"))
        MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    for (guint i = 0; i < answer->headers->len; i += 2)
        MHD_add_response_header(response, answer->headers->pdata[i], answer->headers->pdata[i + 1]);
    enum MHD_Result result = MHD_queue_response(self->connection, answer->status, response);
    MHD_destroy_response(response);
    return result;
}

static void on_turn(void *context)
{
    http_request *self = context;
    self->exchange.task = NULL;
    auth_admit(&self->state->auth, &self->exchange, self->route, self->caller);
    watch_for_departure(self);
}

/* Reading a request takes time, so clients take turns at it. */
static void admit(http_request *self)
{
    exchange *request = &self->exchange;
    bool may_search =
        self->route->audience == FOR_CALLERS || self->route->audience == FOR_DESCRIBERS;
    size_t length = strlen(request->query) + request->body->len;
    const char *overload = may_search ? request_quota_begin_search(&self->quota, length) : NULL;
    if (overload)
        exchange_postpone(request, HTTP_UNAVAILABLE, 0, overload);
    else if (self->route->audience == FOR_ANYONE)
        auth_admit(&self->state->auth, request, self->route, self->caller);
    else
        request->task =
            task_start(searcher_tasks(request->searcher),
                       &(task_order){self->caller.client, .done = on_turn, .context = self});
}

static void handle(http_request *self, const char *path)
{
    exchange *request = &self->exchange;
    self->stage = HANDLED;
    g_clear_pointer(&self->upload, MHD_destroy_post_processor);
    http_connection_begin(self->conn, HTTP_CONNECTION_WAITS, 0);

    request->accept = header(request, MHD_HTTP_HEADER_ACCEPT);
    request->base_url = addresses_find_base(request, self->conn);
    if (self->conn->excess)
        exchange_postpone(request, HTTP_UNAVAILABLE, 0, self->conn->excess);
    else if (is_too_long(self))
        exchange_say(request, HTTP_TOO_LARGE, "The body is longer than %zu bytes (limits: %s).",
                     self->most_body, request->is_upload ? "document-size" : "request-body");
    else if (self->is_cut_short)
        exchange_postpone(request, HTTP_UNAVAILABLE, 0, NO_BUFFERS);
    else if (!request->base_url)
        exchange_say(request, HTTP_BAD_REQUEST, "The Host header is not a host name or address.");
    else if ((self->route = routes_find(request, path)))
        admit(self);
}

static enum MHD_Result take_part(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *file_name, const char *type, const char *encoding,
                                 const char *bytes, uint64_t offset, size_t size)
{
    (void)kind, (void)name, (void)type, (void)encoding;
    GString *body = context;
    if (file_name && offset == body->len)
        g_string_append_len(body, bytes, (gssize)size);
    return MHD_YES;
}

static void expect_body(http_request *self, const char *path)
{
    exchange *request = &self->exchange;
    request->content_type = header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (routes_take_upload(path) && exchange_has_type(request, "multipart/form-data"))
        self->upload =
            MHD_create_post_processor(self->connection, PART_SIZE, take_part, request->body);
    request->is_upload = self->upload;
    self->most_body =
        self->upload ? request->config->limits.document_size : request->config->limits.request_body;
}

static void receive_more(void *context)
{
    http_request *self = context;
    server_state *owner = self->state;
    self->exchange.task = NULL;
    resume(self);
    owner->run_now(owner->daemon);
}

/* libmicrohttpd would read from every connection in one go. So the rest of a long body is read a
 * piece at a time, in its client's turn. */
static void wait_for_turn(http_request *self)
{
    self->exchange.task =
        task_start(searcher_tasks(self->exchange.searcher),
                   &(task_order){self->caller.client, .done = receive_more, .context = self});
    suspend(self);
}

static enum MHD_Result receive(http_request *self, const char *bytes, size_t *size)
{
    self->received += *size;
    self->is_cut_short =
        self->is_cut_short || is_too_long(self) || !request_quota_take_buffer(&self->quota, *size);
    if (!self->is_cut_short && self->upload)
        MHD_post_process(self->upload, bytes, *size);
    else if (!self->is_cut_short)
        g_string_append_len(self->exchange.body, bytes, (gssize)*size);
    *size = 0;
    /* libmicrohttpd hands over the chunks that it has read already, though it is to wait. */
    if (self->is_suspended)
        return MHD_YES;
    /* No reply can be sent in the middle of a body, so one that never ends is cut off. */
    if (self->received > 16 * self->most_body)
        return MHD_NO;
    if (self->received > PART_SIZE)
        wait_for_turn(self);
    return MHD_YES;
}

enum MHD_Result http_request_proceed(http_request *served, const char *path, const char *method,
                                     const char *version, const char *bytes, size_t *size)
{
    exchange *request = &served->exchange;
    if (served->stage == NEW) {
        served->stage = RECEIVING;
        served->version = arena_strdup(request->arena, version);
        served->caller = addresses_find_caller(request, served->conn, served->connection);
        served->quota.client = served->caller.client;
        request->method = arena_strdup(request->arena, method);
        expect_body(served, path);
        size_t announced =
            g_ascii_strtoull(header(request, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10);
        http_connection_begin(served->conn, HTTP_CONNECTION_SENDS_BODY,
                              served->upload ? MIN(announced, served->most_body) : 0);
        /* A browser shows a refusal only after it has sent its whole file. */
        if (announced <= served->most_body * (served->upload ? 4 : 1))
            return MHD_YES;
        served->received = announced;
    }
    if (*size > 0)
        return receive(served, bytes, size);
    if (served->stage != HANDLED)
        handle(served, path);
    else if (!served->has_reply)
        return MHD_NO;
    if (served->has_reply && !request->task)
        return send_reply(served);
    suspend(served);
    return MHD_YES;
}

http_request *http_request_begin(http_connection *conn, struct MHD_Connection *connection,
                                 const char *target)
{
    server_state *owner = conn->state;
    arena *memory = arena_new();
    size_t length = strcspn(target, "?");
    http_request *self = arena_array(memory, http_request, 1);
    *self = (http_request){
        .exchange = {.arena = memory,
                     .loop = owner->loop,
                     .searcher = owner->generation->searcher,
                     .site = owner->generation->site,
                     .traffic = &owner->traffic,
                     .upload_readers = owner->upload_readers,
                     .config = owner->generation->config,
                     .query = arena_strdup(memory, target + length + !!target[length]),
                     .body = g_string_new(NULL),
                     .reply = g_string_new(NULL),
                     .headers = g_ptr_array_new(),
                     .header = header,
                     .has_more = on_more,
                     .make_room = hold_reply},
        .state = owner,
        .conn = conn,
        .generation = config_generation_ref(owner->generation),
        .quota = {.conn = conn, .generation = owner->generation},
        .connection = connection,
        .link.data = self,
        .began = loop_now(owner->loop),
        .path = arena_strndup(memory, target, length)};
    g_queue_push_tail_link(&owner->visits, &self->link);
    http_connection_begin(conn, HTTP_CONNECTION_SENDS_HEADERS, 0);
    return self;
}

static void record_served(const http_request *self)
{
    const exchange *request = &self->exchange;
    unsigned status = self->has_reply ? request->status : HTTP_DEPARTED;
    milliseconds time = loop_now(self->state->loop) - self->began;
    traffic_note(&self->state->traffic,
                 !self->route         ? "other"
                 : *self->route->path ? self->route->path
                                      : "/",
                 status, time);
    const char *address = memcmp(&self->caller.address, &(ip_address){0}, sizeof(ip_address)) != 0
                              ? ip_write(request->arena, self->caller.address)
                              : self->caller.client;
    if (self->state->generation->access_log >= 0)
        access_log_write(self->state->generation->access_log,
                         &(access_entry){request, address, self->path, self->version, status,
                                         self->sent_before + request->reply->len, time});
}

void http_request_end(http_request *served)
{
    server_state *owner = served->state;
    http_request_abandon(served);
    request_quota_give_back(&served->quota);
    if (served->stage != NEW)
        record_served(served);
    http_connection_begin(served->conn, HTTP_CONNECTION_IDLE, 0);
    g_queue_unlink(&owner->visits, &served->link);
    g_clear_pointer(&served->upload, MHD_destroy_post_processor);
    exchange_clear(&served->exchange);
    config_generation_unref(served->generation);
    arena_free(served->exchange.arena);
}
