#include "backends/z3950/session.h"

#include "backends/z3950/plain_response.h"
#include "backends/z3950/replies.h"
#include "backends/z3950/requests.h"
#include "base/io/safe_ber.h"
#include "base/io/stream.h"

/* An idle session is closed, because targets allow few and firewalls drop quiet connections. */
enum { IDLE_TIMEOUT = 120 * 1000 };

/* A reply of 100 records with 200 copies each has about this many values. */
static const safe_ber_limits REPLY_LIMITS = {.depth = 64, .values = 300000};

typedef enum { CLOSED, OPENING, IDLE, ASKING, NOT_ASKING } z_session_state;

struct z_session {
    loop *loop;
    const z_address *address;
    size_t max_message;
    size_t *open_count;
    z_session_state state;
    stream *stream;
    safe_ber_progress received;
    timer *idle_timer;
    const void *owner;
    char *identity;
    Odr_bitmask services;

    z_session_request request; /* its bytes are held only while the session opens */
};

void z_session_close(z_session *session)
{
    g_clear_pointer(&session->stream, stream_free);
    g_clear_pointer(&session->request.bytes, g_bytes_unref);
    timer_stop(session->idle_timer);
    session->received = (safe_ber_progress){0};
    *session->open_count -= session->state != CLOSED;
    session->state = CLOSED;
    session->owner = NULL;
}

static void answer(z_session *self, const Z_APDU *apdu)
{
    self->state = IDLE;
    stream_set_caller(self->stream, NULL, NULL);
    timer_start(self->idle_timer, IDLE_TIMEOUT);
    self->request.done(self->request.context, &(z_session_reply){apdu, NULL, true});
}

static void on_timer(void *context)
{
    z_session *self = context;
    if (self->state == NOT_ASKING)
        answer(self, NULL);
    else
        z_session_close(self);
}

static void fail(z_session *self, diag *cause)
{
    g_autoptr(diag) problem = cause;
    z_session_state was = self->state;
    z_session_close(self);
    if (was != IDLE)
        self->request.done(self->request.context, &(z_session_reply){NULL, problem, was >= ASKING});
}

static void send_request(z_session *self, GBytes *request)
{
    stream_send(self->stream, g_bytes_get_data(request, NULL), g_bytes_get_size(request));
}

/* A request that is not to be sent is answered at the loop's next turn. */
static void send_if_offered(z_session *self, GBytes *request)
{
    bool is_sent = request && (self->request.expected != Z_APDU_scanResponse ||
                               z_session_offers(self, Z_Options_scan));
    self->state = is_sent ? ASKING : NOT_ASKING;
    if (is_sent)
        send_request(self, request);
    else
        timer_start(self->idle_timer, 0);
}

static void finish_opening(z_session *self, Z_InitResponse *reply)
{
    if (!*reply->result) {
        fail(self, z_init_problem(reply));
        return;
    }
    g_autoptr(GBytes) request = g_steal_pointer(&self->request.bytes);
    g_free(self->identity);
    self->identity = z_init_identity(reply);
    self->services = *reply->options;
    send_if_offered(self, request);
}

static void take_apdu(z_session *self, Z_APDU *apdu)
{
    if (apdu->which == Z_APDU_close) {
        fail(self, diag_new(DIAG_UNAVAILABLE, NULL, "the target ended the session"));
    } else if (self->state == OPENING && apdu->which == Z_APDU_initResponse) {
        finish_opening(self, apdu->u.initResponse);
    } else if (self->state == ASKING && apdu->which == self->request.expected) {
        answer(self, apdu);
    } else {
        fail(self, diag_new(DIAG_SYSTEM, NULL, "the target answered out of turn"));
    }
}

static void wait_for_rest(z_session *self, size_t received)
{
    if (self->state == IDLE)
        z_session_close(self);
    else if (received > 2 * self->max_message)
        fail(self, diag_new(DIAG_RECORD_TOO_LARGE, NULL,
                            "the target's reply is over %zu bytes (limits: record-size)",
                            2 * self->max_message));
    else
        self->request.on_size(self->request.context, received);
}

/* Gives NULL if it cannot. The result is in the ODR's memory, and may point into the bytes. */
static Z_APDU *decode(ODR odr, const char *bytes, int length)
{
    Z_APDU *apdu = plain_response_read(odr, bytes, length);
    if (apdu)
        return apdu;
    odr_reset(odr);
    return safe_ber_decode(odr, bytes, length, REPLY_LIMITS);
}

/* Only one request was sent, so any bytes after the first `length` are a Close or a repeat, and are
 * dropped. The length is negative for what is not Z39.50. */
static void take_message(z_session *self, const char *bytes, int length)
{
    self->received = (safe_ber_progress){0};
    ODR odr = odr_createmem(ODR_DECODE);
    Z_APDU *apdu = length > 0 ? decode(odr, bytes, length) : NULL;
    if (apdu)
        take_apdu(self, apdu);
    else
        fail(self, diag_new(DIAG_SYSTEM, NULL,
                            "the target's reply is not Z39.50, or has too many parts"));
    odr_destroy(odr);
}

static bool take_if_whole(void *context, const char *bytes, size_t size)
{
    z_session *self = context;
    int length = (int)safe_ber_measure(&self->received, bytes, size);
    if (length > 0)
        take_message(self, bytes, length);
    return length > 0;
}

static void on_received(void *context, GByteArray *input)
{
    z_session *self = context;
    int length = (int)safe_ber_measure(&self->received, (char *)input->data, input->len);
    if (length == 0) {
        wait_for_rest(self, input->len);
        return;
    }
    g_autofree char *bytes = (char *)g_byte_array_steal(input, NULL);
    take_message(self, bytes, length);
}

static void on_ended(void *context, const char *reason)
{
    fail(context, diag_new(DIAG_UNAVAILABLE, NULL, "%s", reason));
}

void z_session_ask(z_session *session, const z_session_request *request)
{
    static const stream_handlers handlers = {on_received, on_ended, NULL, take_if_whole};
    session->request = *request;
    session->request.bytes = NULL;
    timer_stop(session->idle_timer);
    if (session->state == IDLE) {
        send_if_offered(session, request->bytes);
    } else {
        const z_address *address = session->address;
        *session->open_count += session->state == CLOSED;
        session->state = OPENING;
        session->request.bytes = request->bytes ? g_bytes_ref(request->bytes) : NULL;
        session->stream = stream_connect(session->loop, address->host, address->port,
                                         address->trust, &handlers, session);
        g_autoptr(GBytes) init = z_init_request(address, session->max_message);
        send_request(session, init);
    }
    stream_set_caller(session->stream, request->tasks, request->caller);
}

z_session *z_session_new(loop *loop, const z_address *address, size_t max_message,
                         size_t *open_count)
{
    z_session *self = g_new(z_session, 1);
    *self = (z_session){.loop = loop,
                        .address = address,
                        .max_message = max_message,
                        .open_count = open_count,
                        .idle_timer = timer_new(loop, on_timer, self)};
    return self;
}

void z_session_free(z_session *session)
{
    z_session_close(session);
    timer_free(session->idle_timer);
    g_free(session->identity);
    g_free(session);
}

bool z_session_is_open(const z_session *session)
{
    return session->state != CLOSED;
}

const char *z_session_identity(const z_session *session)
{
    return session->identity;
}

/* A target that does not even claim to search has not filled in its options. */
bool z_session_offers(const z_session *session, int service)
{
    return ODR_MASK_GET(&session->services, service) ||
           !ODR_MASK_GET(&session->services, Z_Options_search);
}

const void *z_session_owner(const z_session *session)
{
    return session->owner;
}

void z_session_set_owner(z_session *session, const void *owner)
{
    session->owner = owner;
}
