#include "gateway/http/request.h"

#include "gateway/access/request_quota.h"
#include "gateway/http/access_log.h"
#include "gateway/http/cors.h"
#include "gateway/http/proxy_headers.h"

#include <poll.h>
#include <string.h>

/* The last is nginx's word for a client that has left. */
enum { PART_SIZE = 16 * 1024, HTTP_DEPARTED = 499 };

struct visit {
    exchange exchange;
    house *house;
    guest *guest;
    edition *edition;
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
    allowance allowance;

    bool has_reply;     /* or its first part */
    bool is_sending;    /* the headers have gone to libmicrohttpd */
    size_t sent;        /* of what is in the exchange's reply, when that goes in parts */
    size_t sent_before; /* that is no longer in it */
    bool is_suspended;
    watch *departure;
};

/* An upload's limit is on the document, without the headers of its form. */
static bool is_too_long(const visit *self)
{
    return self->received > self->most_body + (self->exchange.is_upload ? PART_SIZE : 0) ||
           self->exchange.body->len > self->most_body;
}

static const char *header(const exchange *request, const char *name)
{
    const visit *self = (const visit *)request;
    const char *value = MHD_lookup_connection_value(self->connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static void resume(visit *self)
{
    if (!self->is_suspended)
        return;
    self->is_suspended = false;
    g_clear_pointer(&self->departure, watch_free);
    MHD_resume_connection(self->connection);
    timer_start(self->house->next_run, 0);
}

/* Counts the reply's memory. If there is no room, it answers with a refusal in its place. */
static bool hold_reply(exchange *answer)
{
    visit *self = (visit *)answer;
    if (allowance_hold_reply(&self->allowance, answer->page_memory + answer->reply->len,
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
    visit *self = (visit *)answer;
    if (!answer->is_unfinished) {
        allowance_end_search(&self->allowance);
        exchange_drop_page(answer);
    }
    if (!answer->abandon && !hold_reply(answer))
        return;
    /* While the client is waited for, it has a limited time for each part. */
    if (!answer->abandon)
        guest_begin(self->guest, GUEST_READS, answer->reply->len - self->sent);
    self->has_reply = true;
    resume(self);
}

/* Without chunks, an orderly close would pass for the end of the reply. */
static void show_break(const visit *self)
{
    if (self->is_sending && self->exchange.is_unfinished &&
        g_str_equal(self->version, MHD_HTTP_VERSION_1_0) &&
        !g_str_equal(self->exchange.method, "HEAD"))
        guest_reset(self->guest);
}

void visit_abandon(visit *visit)
{
    show_break(visit);
    g_clear_pointer(&visit->exchange.task, task_cancel);
    loop_fn *give_up = g_steal_pointer(&visit->exchange.abandon);
    if (give_up)
        give_up(visit->exchange.abandon_context);
    resume(visit);
}

/* libmicrohttpd does not notice a client leaving a suspended connection. */
static void check_departure(void *context)
{
    visit *self = context;
    struct pollfd socket = {self->guest->fd, POLLRDHUP, 0};
    if (!self->exchange.task && poll(&socket, 1, 0) > 0)
        visit_abandon(self);
    else /* it is its next request; or a task is out, which soon ends and cannot stop at once */
        g_clear_pointer(&self->departure, watch_free);
}

static void watch_for_departure(visit *self)
{
    if (self->is_suspended && !self->exchange.task)
        self->departure =
            watch_new(self->house->loop, self->guest->fd, WATCH_READ, check_departure, self);
}

static void suspend(visit *self)
{
    self->is_suspended = true;
    watch_for_departure(self);
    MHD_suspend_connection(self->connection);
}

static void begin_next_part(visit *self)
{
    exchange *answer = &self->exchange;
    self->sent_before += self->sent;
    self->sent = 0;
    g_string_truncate(answer->reply, 0);
    guest_begin(self->guest, GUEST_WAITS, 0);
    loop_fn *go_on = g_steal_pointer(&answer->when_sent);
    go_on(answer);
}

static ssize_t send_part(void *context, uint64_t position, char *buffer, size_t room)
{
    (void)position;
    visit *self = context;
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

static enum MHD_Result send_reply(visit *self)
{
    exchange *answer = &self->exchange;
    self->is_sending = true;
    cors_add_headers(answer);
    if (answer->is_private)
        exchange_add_header(answer, "Cache-Control", "private");
    else if (g_hash_table_size(answer->config->access.users) > 0)
        exchange_add_header(answer, "Vary", "Authorization");
    if (!guest_may_stay(self->guest))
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
    visit *self = context;
    self->exchange.task = NULL;
    gate_admit(&self->house->gate, &self->exchange, self->route, self->caller);
    watch_for_departure(self);
}

/* Reading a request takes time, so clients take turns at it. */
static void admit(visit *self)
{
    exchange *request = &self->exchange;
    bool may_search =
        self->route->audience == FOR_CALLERS || self->route->audience == FOR_DESCRIBERS;
    size_t length = strlen(request->query) + request->body->len;
    const char *overload = may_search ? allowance_begin_search(&self->allowance, length) : NULL;
    if (overload)
        exchange_postpone(request, HTTP_UNAVAILABLE, 0, overload);
    else if (self->route->audience == FOR_ANYONE)
        gate_admit(&self->house->gate, request, self->route, self->caller);
    else
        request->task =
            task_start(searcher_tasks(request->searcher),
                       &(task_order){self->caller.client, .done = on_turn, .context = self});
}

static void handle(visit *self, const char *path)
{
    exchange *request = &self->exchange;
    self->stage = HANDLED;
    g_clear_pointer(&self->upload, MHD_destroy_post_processor);
    guest_begin(self->guest, GUEST_WAITS, 0);

    request->accept = header(request, MHD_HTTP_HEADER_ACCEPT);
    request->base_url = addresses_find_base(request, self->guest);
    if (self->guest->excess)
        exchange_postpone(request, HTTP_UNAVAILABLE, 0, self->guest->excess);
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

static void expect_body(visit *self, const char *path)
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
    visit *self = context;
    house *owner = self->house;
    self->exchange.task = NULL;
    resume(self);
    owner->run_now(owner->daemon);
}

/* libmicrohttpd would read from every connection in one go. So the rest of a long body is read a
 * piece at a time, in its client's turn. */
static void wait_for_turn(visit *self)
{
    self->exchange.task =
        task_start(searcher_tasks(self->exchange.searcher),
                   &(task_order){self->caller.client, .done = receive_more, .context = self});
    suspend(self);
}

static enum MHD_Result receive(visit *self, const char *bytes, size_t *size)
{
    self->received += *size;
    self->is_cut_short =
        self->is_cut_short || is_too_long(self) || !allowance_take_buffer(&self->allowance, *size);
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

enum MHD_Result visit_proceed(visit *visit, const char *path, const char *method,
                              const char *version, const char *bytes, size_t *size)
{
    exchange *request = &visit->exchange;
    if (visit->stage == NEW) {
        visit->stage = RECEIVING;
        visit->version = arena_strdup(request->arena, version);
        visit->caller = addresses_find_caller(request, visit->guest, visit->connection);
        visit->allowance.client = visit->caller.client;
        request->method = arena_strdup(request->arena, method);
        expect_body(visit, path);
        size_t announced =
            g_ascii_strtoull(header(request, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10);
        guest_begin(visit->guest, GUEST_SENDS_BODY,
                    visit->upload ? MIN(announced, visit->most_body) : 0);
        /* A browser shows a refusal only after it has sent its whole file. */
        if (announced <= visit->most_body * (visit->upload ? 4 : 1))
            return MHD_YES;
        visit->received = announced;
    }
    if (*size > 0)
        return receive(visit, bytes, size);
    if (visit->stage != HANDLED)
        handle(visit, path);
    else if (!visit->has_reply)
        return MHD_NO;
    if (visit->has_reply && !request->task)
        return send_reply(visit);
    suspend(visit);
    return MHD_YES;
}

visit *visit_begin(guest *guest, struct MHD_Connection *connection, const char *target)
{
    house *owner = guest->house;
    arena *memory = arena_new();
    size_t length = strcspn(target, "?");
    visit *self = arena_array(memory, visit, 1);
    *self = (visit){.exchange = {.arena = memory,
                                 .loop = owner->loop,
                                 .searcher = owner->edition->searcher,
                                 .site = owner->edition->site,
                                 .traffic = &owner->traffic,
                                 .upload_readers = owner->upload_readers,
                                 .config = owner->edition->config,
                                 .query = arena_strdup(memory, target + length + !!target[length]),
                                 .body = g_string_new(NULL),
                                 .reply = g_string_new(NULL),
                                 .headers = g_ptr_array_new(),
                                 .header = header,
                                 .has_more = on_more,
                                 .make_room = hold_reply},
                    .house = owner,
                    .guest = guest,
                    .edition = edition_ref(owner->edition),
                    .allowance = {.guest = guest, .edition = owner->edition},
                    .connection = connection,
                    .link.data = self,
                    .began = loop_now(owner->loop),
                    .path = arena_strndup(memory, target, length)};
    g_queue_push_tail_link(&owner->visits, &self->link);
    guest_begin(guest, GUEST_SENDS_HEADERS, 0);
    return self;
}

static void record_visit(const visit *self)
{
    const exchange *request = &self->exchange;
    unsigned status = self->has_reply ? request->status : HTTP_DEPARTED;
    milliseconds time = loop_now(self->house->loop) - self->began;
    traffic_note(&self->house->traffic,
                 !self->route         ? "other"
                 : *self->route->path ? self->route->path
                                      : "/",
                 status, time);
    const char *address = memcmp(&self->caller.address, &(ip_address){0}, sizeof(ip_address)) != 0
                              ? ip_write(request->arena, self->caller.address)
                              : self->caller.client;
    if (self->house->edition->access_log >= 0)
        access_log_write(self->house->edition->access_log,
                         &(access_entry){request, address, self->path, self->version, status,
                                         self->sent_before + request->reply->len, time});
}

void visit_end(visit *visit)
{
    house *owner = visit->house;
    visit_abandon(visit);
    allowance_give_back(&visit->allowance);
    if (visit->stage != NEW)
        record_visit(visit);
    guest_begin(visit->guest, GUEST_IDLE, 0);
    g_queue_unlink(&owner->visits, &visit->link);
    g_clear_pointer(&visit->upload, MHD_destroy_post_processor);
    exchange_clear(&visit->exchange);
    edition_unref(visit->edition);
    arena_free(visit->exchange.arena);
}
