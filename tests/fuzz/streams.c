/* These streams take the place of base/io/stream.c. One to a target answers each message with the
 * next of the target's replies. One from a client brings all its requests, in two pieces. */
#include "base/io/stream.h"
#include "tests/fuzz/fuzz.h"

#include <yaz/proto.h>

typedef struct {
    const char *bytes;
    size_t length;
} unsent_bytes;

static unsent_bytes replies, requests;

struct stream {
    const stream_handlers *handlers;
    void *context;
    timer *turn;
    GByteArray *input;
    loop *client_loop; /* It is NULL for a stream to a target. */
    bool needs_more;
    bool is_finished;
};

void fuzz_set_target_replies(const char *bytes, size_t length)
{
    replies = (unsent_bytes){bytes, length};
}

void fuzz_set_client_requests(const char *bytes, size_t length)
{
    requests = (unsent_bytes){bytes, length};
}

static void move_to_input(stream *self, unsent_bytes *unsent, size_t length)
{
    g_byte_array_append(self->input, (const guint8 *)unsent->bytes, length);
    *unsent = (unsent_bytes){unsent->bytes + length, unsent->length - length};
}

static void deliver_reply(void *context)
{
    stream *self = context;
    if (replies.length == 0) {
        self->handlers->ended(self->context, "the input has ended");
        return;
    }
    int whole = completeBER(replies.bytes, (int)replies.length);
    move_to_input(self, &replies, whole > 0 ? MIN((size_t)whole, replies.length) : replies.length);
    g_autoptr(GByteArray) input = g_byte_array_ref(self->input);
    timer_start(self->turn, 0);
    self->handlers->received(self->context, input);
}

/* Once the server has taken a request, the client waits for stream_resume(). */
static void deliver_requests(void *context)
{
    enum { FIRST_PIECE = 100 };
    stream *self = context;
    if (self->needs_more || self->input->len == 0) {
        if (requests.length == 0) {
            self->handlers->ended(self->context, "the input has ended");
            return;
        }
        move_to_input(self, &requests,
                      self->input->len ? requests.length : MIN(requests.length, FIRST_PIECE));
    }
    guint before = self->input->len;
    self->handlers->received(self->context, self->input);
    self->needs_more = self->is_finished || self->input->len == before;
    if (self->needs_more)
        timer_start(self->turn, 0);
}

static stream *stream_new(loop *loop, loop_fn *deliver, const stream_handlers *handlers,
                          void *context)
{
    stream *self = g_new(stream, 1);
    *self =
        (stream){handlers, context, timer_new(loop, deliver, self), .input = g_byte_array_new()};
    return self;
}

stream *stream_connect(loop *loop, const char *host, int port, tls_trust *trust,
                       const stream_handlers *handlers, void *context)
{
    (void)host, (void)port, (void)trust;
    return stream_new(loop, deliver_reply, handlers, context);
}

stream *stream_adopt(loop *loop, int fd, tls_identity *identity, const stream_handlers *handlers,
                     void *context)
{
    (void)fd, (void)identity;
    stream *self = stream_new(loop, deliver_requests, handlers, context);
    self->client_loop = loop;
    timer_start(self->turn, 0);
    return self;
}

void stream_set_caller(stream *stream, tasks *tasks, const char *caller)
{
    (void)stream, (void)tasks, (void)caller;
}

static void require_message(const char *bytes, int length)
{
    ODR decoder = odr_createmem(ODR_DECODE);
    odr_setbuf(decoder, (char *)bytes, length, 0);
    g_assert_true(z_APDU(decoder, &(Z_APDU *){NULL}, 0, NULL));
    g_assert_cmpint(odr_offset(decoder), ==, length);
    odr_destroy(decoder);
}

bool stream_send(stream *stream, const void *bytes, size_t length)
{
    if (stream->client_loop)
        require_message(bytes, (int)length);
    else
        timer_start(stream->turn, 0);
    return true;
}

void stream_pause(stream *stream)
{
    timer_stop(stream->turn);
}

void stream_resume(stream *stream)
{
    timer_start(stream->turn, 0);
}

void stream_finish(stream *stream)
{
    stream->is_finished = true;
}

void stream_abort(stream *stream)
{
    requests.length = 0;
    stream->needs_more = true;
    timer_start(stream->turn, 0);
}

bool stream_waits_for_loop(const stream *stream, watch_kind kind)
{
    (void)stream;
    (void)kind;
    return false;
}

void stream_free(stream *stream)
{
    if (stream->client_loop)
        loop_stop(stream->client_loop);
    timer_free(stream->turn);
    g_byte_array_unref(stream->input);
    g_free(stream);
}
