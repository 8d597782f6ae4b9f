#include "base/io/stream.h"

#include <errno.h>
#include <event2/dns.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 128 * 1024 };

struct stream {
    loop *loop;
    const stream_handlers *handlers; /* NULL if it was freed during the DNS look-up */
    void *context;
    bool resolving;
    struct evutil_addrinfo *addresses;
    const struct evutil_addrinfo *untried;
    const char *host;
    tls_trust *trust;
    int fd;
    tls *tls;
    watch *handshake_watch;
    bool is_connected;
    watch *readable;   /* NULL while it is paused, or not connected */
    bool is_unwatched; /* `readable` is stopped until `read_task` is over */
    watch *writable;
    tasks *tasks; /* or NULL */
    const char *caller;
    task *read_task; /* waits for the caller's turn; or NULL */
    GByteArray *input;
    GByteArray *output;
    size_t sent_of_output;
    timer *end_timer;
    const char *reason;
};

static void close_socket(stream *self)
{
    g_clear_pointer(&self->read_task, task_cancel);
    g_clear_pointer(&self->readable, watch_free);
    g_clear_pointer(&self->writable, watch_free);
    g_clear_pointer(&self->handshake_watch, watch_free);
    g_clear_pointer(&self->tls, tls_free);
    if (self->is_connected && self->output->len > 0)
        setsockopt(self->fd, SOL_SOCKET, SO_LINGER, &(struct linger){true, 0},
                   sizeof(struct linger));
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
    self->is_connected = false;
}

static void report_end(void *context)
{
    const stream *self = context;
    self->handlers->ended(self->context, self->reason);
}

static void end(stream *self, const char *reason)
{
    close_socket(self);
    self->reason = reason;
    timer_start(self->end_timer, 0);
}

/* Ends the stream, and returns true, if the result of sending or receiving is a failure. */
static bool has_failed(stream *self, gssize result)
{
    if (result >= 0 || (self->tls ? result == TLS_AGAIN : errno == EAGAIN || errno == EINTR))
        return false;
    end(self, self->tls ? tls_reason(self->tls, result) : g_strerror(errno));
    return true;
}

/* Returns how many of the bytes the socket has taken. TLS takes one record at a time. */
static size_t send_some(stream *self, const guint8 *bytes, size_t length)
{
    enum { MOST_RECORDS = 16 };
    size_t sent = 0;
    for (int i = 0; i < (self->tls ? MOST_RECORDS : 1) && sent < length; i++) {
        gssize count = self->tls ? tls_send(self->tls, bytes + sent, length - sent)
                                 : send(self->fd, bytes + sent, length - sent, MSG_NOSIGNAL);
        if (has_failed(self, count) || count <= 0)
            break;
        sent += count;
    }
    return sent;
}

static void drop_output(stream *self)
{
    g_free(g_byte_array_steal(self->output, NULL));
    self->sent_of_output = 0;
}

static void flush(void *context)
{
    stream *self = context;
    self->sent_of_output += send_some(self, self->output->data + self->sent_of_output,
                                      self->output->len - self->sent_of_output);
    if (self->sent_of_output < self->output->len)
        return;
    drop_output(self);
    g_clear_pointer(&self->writable, watch_free);
    if (self->handlers->sent)
        self->handlers->sent(self->context);
}

static void watch_output(stream *self)
{
    if (self->is_connected && self->output->len > 0 && !self->writable)
        self->writable = watch_new(self->loop, self->fd, WATCH_WRITE, flush, self);
}

static void end_read_task(stream *self)
{
    self->read_task = NULL;
    if (self->is_unwatched && self->readable)
        watch_start(self->readable);
    self->is_unwatched = false;
}

/* The handler may free the stream, so the buffer needs a reference of its own. An empty buffer is
 * then released, so that an idle stream uses no memory for it. */
static void hand_over_input(void *context)
{
    stream *self = context;
    end_read_task(self);
    g_autoptr(GByteArray) input = g_byte_array_ref(self->input);
    self->handlers->received(self->context, input);
    if (input->len == 0)
        g_free(g_byte_array_steal(input, NULL));
}

static void receive(void *context)
{
    stream *self = context;
    end_read_task(self);
    guint8 buffer[READ_SIZE];
    gssize count = self->tls ? tls_receive(self->tls, buffer, sizeof buffer)
                             : recv(self->fd, buffer, sizeof buffer, 0);
    if (count > 0) {
        if (self->input->len == 0 && self->handlers->take_whole &&
            self->handlers->take_whole(self->context, (const char *)buffer, count))
            return;
        g_byte_array_append(self->input, buffer, count);
        hand_over_input(self);
    } else if (count == 0) {
        end(self, "Connection closed by peer");
    } else {
        has_failed(self, count);
    }
}

/* Many streams may be ready at once, each with much to read, so each waits for its caller's
 * turn. If that takes long, the socket is not reported over and over meanwhile. */
static void on_readable(void *context)
{
    stream *self = context;
    if (!self->tasks) {
        receive(self);
    } else if (!self->read_task) {
        self->read_task =
            task_start(self->tasks, &(task_spec){self->caller, .done = receive, .context = self});
    } else {
        watch_stop(self->readable);
        self->is_unwatched = true;
    }
}

void stream_set_caller(stream *stream, tasks *tasks, const char *caller)
{
    g_clear_pointer(&stream->read_task, task_cancel);
    end_read_task(stream);
    stream->tasks = tasks;
    stream->caller = caller;
}

static void start_io(stream *self)
{
    self->is_connected = true;
    self->readable = watch_new(self->loop, self->fd, WATCH_READ, on_readable, self);
    watch_output(self);
}

static void continue_handshake(void *context)
{
    stream *self = context;
    g_clear_pointer(&self->handshake_watch, watch_free);
    int result = tls_handshake(self->tls);
    if (result == TLS_AGAIN)
        self->handshake_watch = watch_new(self->loop, self->fd,
                                          tls_wants_to_write(self->tls) ? WATCH_WRITE : WATCH_READ,
                                          continue_handshake, self);
    else if (!has_failed(self, result))
        start_io(self);
}

static void try_next_address(stream *self, int last_error);

static void on_connected(void *context)
{
    stream *self = context;
    int error = 0;
    getsockopt(self->fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    if (error) {
        try_next_address(self, error);
        return;
    }
    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    g_clear_pointer(&self->writable, watch_free);
    if (self->trust) {
        self->tls = tls_new(self->fd, self->host, self->trust);
        continue_handshake(self);
    } else {
        start_io(self);
    }
}

static void try_next_address(stream *self, int last_error)
{
    while (self->untried) {
        const struct evutil_addrinfo *address = self->untried;
        self->untried = address->ai_next;
        close_socket(self);
        self->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (self->fd >= 0 && (connect(self->fd, address->ai_addr, address->ai_addrlen) == 0 ||
                              errno == EINPROGRESS)) {
            self->writable = watch_new(self->loop, self->fd, WATCH_WRITE, on_connected, self);
            return;
        }
        last_error = errno;
    }
    end(self, g_strerror(last_error));
}

static void on_resolved(int error, struct evutil_addrinfo *addresses, void *context)
{
    stream *self = context;
    self->resolving = false;
    self->untried = self->addresses = addresses;
    if (!self->handlers)
        stream_free(self);
    else if (error)
        end(self, "Host name not found");
    else
        try_next_address(self, EHOSTUNREACH);
}

static stream *stream_new(loop *loop, int fd, const stream_handlers *handlers, void *context)
{
    stream *self = g_new(stream, 1);
    *self = (stream){
        .loop = loop,
        .handlers = handlers,
        .context = context,
        .fd = fd,
        .input = g_byte_array_new(),
        .output = g_byte_array_new(),
        .end_timer = timer_new(loop, report_end, self),
    };
    return self;
}

stream *stream_adopt(loop *loop, int fd, tls_identity *identity, const stream_handlers *handlers,
                     void *context)
{
    stream *self = stream_new(loop, fd, handlers, context);
    if (identity) {
        self->tls = tls_new_server(fd, identity);
        self->handshake_watch = watch_new(loop, fd, WATCH_READ, continue_handshake, self);
    } else {
        start_io(self);
    }
    return self;
}

stream *stream_connect(loop *loop, const char *host, int port, tls_trust *trust,
                       const stream_handlers *handlers, void *context)
{
    stream *self = stream_new(loop, -1, handlers, context);
    self->resolving = true;
    self->host = host;
    self->trust = trust;
    g_autofree char *service = g_strdup_printf("%d", port);
    struct evutil_addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_protocol = IPPROTO_TCP};
    evdns_getaddrinfo(loop_resolver(loop), host, service, &hints, on_resolved, self);
    return self;
}

void stream_free(stream *stream)
{
    if (stream->resolving) {
        stream->handlers = NULL;
        return;
    }
    close_socket(stream);
    g_clear_pointer(&stream->addresses, evutil_freeaddrinfo);
    g_byte_array_unref(stream->input);
    g_byte_array_unref(stream->output);
    timer_free(stream->end_timer);
    g_free(stream);
}

bool stream_send(stream *stream, const void *bytes, size_t length)
{
    size_t sent =
        stream->is_connected && stream->output->len == 0 ? send_some(stream, bytes, length) : 0;
    if (sent == length)
        return true;
    g_byte_array_append(stream->output, (const guint8 *)bytes + sent, length - sent);
    watch_output(stream);
    return false;
}

void stream_pause(stream *stream)
{
    g_clear_pointer(&stream->read_task, task_cancel);
    g_clear_pointer(&stream->readable, watch_free);
}

void stream_resume(stream *stream)
{
    if (!stream->is_connected || stream->readable)
        return;
    start_io(stream);
    if (stream->input->len > 0)
        stream->read_task =
            task_start(stream->tasks,
                       &(task_spec){stream->caller, .done = hand_over_input, .context = stream});
}

void stream_finish(stream *stream)
{
    if (stream->is_connected && stream->tls)
        tls_finish(stream->tls);
    if (stream->is_connected)
        shutdown(stream->fd, SHUT_WR);
}

void stream_abort(stream *stream)
{
    end(stream, "Connection aborted");
    drop_output(stream);
}

bool stream_waits_for_loop(const stream *stream, watch_kind kind)
{
    return (kind == WATCH_READ && stream->read_task) || socket_waits_for_loop(stream->fd, kind);
}
