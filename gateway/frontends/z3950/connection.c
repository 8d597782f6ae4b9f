#include "gateway/frontends/z3950/connection.h"

#include "base/io/safe_ber.h"
#include "base/io/stream.h"
#include "gateway/frontends/z3950/dispatch.h"

/* A connection that there is no room for has this long to send the Init that will be refused. One
 * that has been sent a Close has as long to leave. */
enum { SHORT_TIME = 1000 };

/* Each operator of a query is a level of BER, and a term with its attributes is up to 32 values. */
enum { DEEPEST = 1900, FEWEST_VALUES = 50000, VALUES_OF_CLAUSE = 32 };

typedef enum {
    IDLE,
    RECEIVING,
    ANSWERING,
    SENDING,
    /* The last message has gone. What the client still sends is read and dropped, because closing a
     * socket that has unread bytes would reset it, and the client might lose that message. */
    FINISHED,
} connection_stage;

typedef struct {
    z_connections *all;
    GList link;
    stream *stream;
    certificate *certificate; /* or NULL */
    z_client client;
    connection_stage stage;
    timer *deadline;
    safe_ber_progress progress;
    size_t unread;          /* the bytes that have come, and are no part of the present request */
    request_quota held;     /* It counts those bytes, and the client's result sets. */
    z_operation *operation; /* or NULL */
    bool is_last_reply;
    bool is_shutting_down;
} z_connection;

static const config_limits *limits_of(const z_connection *self)
{
    return &self->all->settings.config->limits;
}

static void enter_stage(z_connection *self, connection_stage stage, size_t bytes)
{
    const config_limits *limits = limits_of(self);
    bool is_open = self->client.version > 0;
    const milliseconds times[] = {[IDLE] = is_open ? limits->z3950_idle : limits->header_time,
                                  [RECEIVING] = limits->body_time,
                                  [SENDING] = limits->body_time +
                                              (milliseconds)(bytes / SLOWEST_BYTES_PER_MS),
                                  [FINISHED] = SHORT_TIME};
    /* The time for the Init runs from the moment of connecting. */
    if (stage == ANSWERING)
        timer_stop(self->deadline);
    else if (stage != RECEIVING || (is_open && self->stage != RECEIVING))
        timer_start(self->deadline, self->client.refusal ? SHORT_TIME : times[stage]);
    self->stage = stage;
}

/* ---- Ending ---- */

static void end_operation(z_connection *self, bool is_answered)
{
    if (self->operation)
        z_operation_end(g_steal_pointer(&self->operation), self->all->counts, is_answered);
}

static void free_connection(z_connection *self)
{
    end_operation(self, false);
    stream_free(self->stream);
    g_clear_pointer(&self->certificate, certificate_unref);
    request_quota_release(&self->held);
    quotas_remove_connection(self->all->quotas, self->client.name);
    z_client_clear(&self->client);
    timer_free(self->deadline);
    g_queue_unlink(&self->all->open, &self->link);
    g_free(self);
}

static void on_ended(void *context, const char *reason)
{
    (void)reason;
    free_connection(context);
}

static void abort_connection(void *context)
{
    stream_abort(((z_connection *)context)->stream);
}

static void finish(z_connection *self)
{
    bool is_quiet = self->stage == IDLE || (self->stage == SENDING && self->unread == 0);
    stream_finish(self->stream);
    request_quota_release(&self->held);
    enter_stage(self, FINISHED, 0);
    if (is_quiet)
        timer_start(self->deadline, 0);
    else
        stream_resume(self->stream);
}

/* No reply may be on its way. Version 2 has no Close, so there the connection just ends. */
static void close_session(z_connection *self, int reason, const char *text)
{
    end_operation(self, false);
    ODR odr = odr_createmem(ODR_ENCODE);
    Z_APDU *apdu = z_close_new(odr, reason, text);
    int length = 0;
    const char *bytes = self->client.version != 2 && z_APDU(odr, &apdu, 0, NULL)
                            ? odr_getbuf(odr, &length, NULL)
                            : NULL;
    if (bytes && !stream_send(self->stream, bytes, length))
        stream_abort(self->stream);
    odr_destroy(odr);
    finish(self);
}

static void on_deadline(void *context)
{
    z_connection *self = context;
    if (self->stage != FINISHED &&
        stream_waits_for_loop(self->stream, self->stage == SENDING ? WATCH_WRITE : WATCH_READ))
        timer_start(self->deadline, RECHECK_PEER);
    else if (self->stage == SENDING || self->stage == FINISHED)
        free_connection(self);
    else if (self->client.version == 0)
        close_session(self, Z_Close_lackOfActivity, "No Init came in time (limits: header-time).");
    else if (self->stage == RECEIVING)
        close_session(self, Z_Close_lackOfActivity,
                      "The request took too long (limits: body-time).");
    else
        close_session(self, Z_Close_lackOfActivity,
                      "The session was idle for too long (limits: z3950-idle).");
}

/* ---- Replies ---- */

/* If there is no room, the client loses its oldest result sets first. */
static bool count_held_memory(z_connection *self)
{
    named_sets *sets = &self->client.sets;
    self->held.config = self->all->settings.config;
    while (!request_quota_set_reply_size(&self->held, self->unread + sets->memory, false))
        if (self->operation || !named_sets_drop_oldest(sets))
            return false;
    return true;
}

static void await_request(z_connection *self)
{
    if (self->is_shutting_down) {
        close_session(self, Z_Close_shutdown, "The server is shutting down.");
    } else if (!count_held_memory(self)) {
        close_session(self, Z_Close_resources, NO_BUFFERS);
    } else {
        enter_stage(self, IDLE, 0);
        stream_resume(self->stream);
    }
}

static void on_sent(void *context)
{
    z_connection *self = context;
    if (self->stage != SENDING)
        return;
    end_operation(self, true);
    if (self->is_last_reply)
        finish(self);
    else
        await_request(self);
}

static void on_answered(void *context, const z_answer *answer)
{
    z_connection *self = context;
    self->is_last_reply = answer->is_last;
    self->stage = SENDING;
    if (answer->length == 0 || stream_send(self->stream, answer->bytes, answer->length)) {
        on_sent(self);
        return;
    }
    enter_stage(self, SENDING, answer->length);
    z_operation_await_sending(self->operation);
}

/* ---- Requests ---- */

static safe_ber_limits ber_limits_of(const z_connection *self)
{
    size_t clauses = self->all->settings.config->cql.max_clauses;
    return (safe_ber_limits){DEEPEST, MAX(FEWEST_VALUES, VALUES_OF_CLAUSE * clauses)};
}

static void begin_request(z_connection *self, GByteArray *input, size_t length)
{
    z_operation *operation = self->operation =
        z_operation_new(&self->all->settings, self->all->quotas, &self->client,
                        (z_operation_owner){on_answered, abort_connection, self});
    operation->request_size = length;
    operation->request = safe_ber_decode(operation->decoder, (const char *)input->data, (int)length,
                                         ber_limits_of(self));
    g_byte_array_remove_range(input, 0, length);
    self->progress = (safe_ber_progress){0};
    self->unread = input->len;
    enter_stage(self, ANSWERING, 0);
    if (self->unread > 0)
        stream_pause(self->stream);
    if (!operation->request)
        close_session(self, Z_Close_protocolError,
                      "The request is not valid Z39.50, or has too many parts.");
    else if (!count_held_memory(self) ||
             !request_quota_take_buffer(&operation->quota, odr_total(operation->decoder)))
        close_session(self, Z_Close_resources, NO_BUFFERS);
    else
        z_dispatch(operation);
}

static void take_input(z_connection *self, GByteArray *input)
{
    size_t most = limits_of(self)->request_body;
    gssize length = safe_ber_measure(&self->progress, (const char *)input->data, input->len);
    if (length > 0 && (size_t)length <= most) {
        begin_request(self, input, length);
        return;
    }
    enter_stage(self, RECEIVING, 0);
    if (length < 0) {
        close_session(self, Z_Close_protocolError, "This port speaks only Z39.50.");
    } else if (MAX(self->progress.length, input->len) > most) {
        g_autofree char *text =
            g_strdup_printf("The request is longer than %zu bytes (limits: request-body).", most);
        close_session(self, Z_Close_resources, text);
    } else if (!count_held_memory(self)) {
        close_session(self, Z_Close_resources, NO_BUFFERS);
    }
}

/* The stream is read during a request only to notice that the client has left. If the next request
 * comes early, reading stops until the reply has gone. */
static void on_received(void *context, GByteArray *input)
{
    z_connection *self = context;
    self->unread = input->len;
    if (self->stage == IDLE || self->stage == RECEIVING) {
        take_input(self, input);
    } else if (self->stage != FINISHED) {
        stream_pause(self->stream);
        if (!count_held_memory(self))
            stream_abort(self->stream);
    }
    if (self->stage == FINISHED)
        g_byte_array_set_size(input, 0);
}

void z_connection_begin(z_connections *all, int fd, ip_address peer)
{
    static const stream_handlers handlers = {on_received, on_ended, on_sent, NULL};
    const z_settings *settings = &all->settings;
    z_connection *self = g_new(z_connection, 1);
    *self = (z_connection){
        .all = all,
        .link.data = self,
        .certificate = settings->certificate ? certificate_ref(settings->certificate) : NULL,
        .client = z_client_new(peer),
        .deadline = timer_new(settings->services->loop, on_deadline, self)};
    self->held = (request_quota){all->quotas, settings->config, self->client.name, abort_connection,
                                 .context = self};
    self->stream =
        stream_adopt(settings->services->loop, fd,
                     self->certificate ? self->certificate->credentials : NULL, &handlers, self);
    stream_set_caller(self->stream, searcher_tasks(settings->services->searcher),
                      self->client.name);
    g_queue_push_tail_link(&all->open, &self->link);
    connection_room room =
        quotas_add_connection(all->quotas, settings->config, peer, self->client.name);
    self->client.refusal = room.refusal;
    enter_stage(self, IDLE, 0);
    if (room.must_close)
        free_connection(self);
}

void z_connections_shut_down(z_connections *all)
{
    for (GList *link = all->open.head; link; link = link->next) {
        z_connection *each = link->data;
        each->is_shutting_down = true;
        if (each->stage == IDLE || each->stage == RECEIVING)
            await_request(each);
    }
}

void z_connections_clear(z_connections *all)
{
    while (all->open.head)
        free_connection(all->open.head->data);
}
