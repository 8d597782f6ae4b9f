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
    watch *readable; /* NULL until it is connected */
    watch *writable;
    tasks *tasks; /* or NULL */
    const char *caller;
    task *read_task; /* waits for the caller's turn; or NULL */
    GByteArray *input;
    GByteArray *output;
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
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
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

static void flush(void *context)
{
    stream *self = context;
    const GByteArray *output = self->output;
    gssize sent = self->tls ? tls_send(self->tls, output->data, output->len)
                            : send(self->fd, output->data, output->len, MSG_NOSIGNAL);
    if (has_failed(self, sent))
        return;
    if (sent > 0)
        g_byte_array_remove_range(self->output, 0, sent);
    if (self->output->len == 0)
        g_clear_pointer(&self->writable, watch_free);
    else if (!self->writable)
        self->writable = watch_new(self->loop, self->fd, WATCH_WRITE, flush, self);
}

static void receive(void *context)
{
    stream *self = context;
    self->read_task = NULL;
    guint8 buffer[READ_SIZE];
    gssize count = self->tls ? tls_receive(self->tls, buffer, sizeof buffer)
                             : recv(self->fd, buffer, sizeof buffer, 0);
    if (count > 0) {
        /* The handler may free the stream, so the buffer needs a reference of its own. An empty
         * buffer is then released, so that an idle stream uses no memory for it. */
        g_autoptr(GByteArray) input =
            g_byte_array_ref(g_byte_array_append(self->input, buffer, count));
        self->handlers->received(self->context, input);
        if (input->len == 0)
            g_free(g_byte_array_steal(input, NULL));
    } else if (count == 0) {
        end(self, "Connection closed by peer");
    } else {
        has_failed(self, count);
    }
}

/* Many streams may be ready at once, each with much to read, so each waits for its caller's
 * turn. */
static void on_readable(void *context)
{
    stream *self = context;
    if (!self->tasks)
        receive(self);
    else if (!self->read_task)
        self->read_task =
            task_start(self->tasks, &(task_spec){self->caller, .done = receive, .context = self});
}

void stream_set_caller(stream *stream, tasks *tasks, const char *caller)
{
    g_clear_pointer(&stream->read_task, task_cancel);
    stream->tasks = tasks;
    stream->caller = caller;
}

static void start_io(stream *self)
{
    self->readable = watch_new(self->loop, self->fd, WATCH_READ, on_readable, self);
    if (self->output->len > 0)
        flush(self);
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

stream *stream_connect(loop *loop, const char *host, int port, tls_trust *trust,
                       const stream_handlers *handlers, void *context)
{
    stream *self = g_new(stream, 1);
    *self = (stream){
        .loop = loop,
        .handlers = handlers,
        .context = context,
        .resolving = true,
        .host = host,
        .trust = trust,
        .fd = -1,
        .input = g_byte_array_new(),
        .output = g_byte_array_new(),
        .end_timer = timer_new(loop, report_end, self),
    };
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

void stream_send(stream *stream, const void *bytes, size_t length)
{
    g_byte_array_append(stream->output, bytes, length);
    if (stream->readable)
        flush(stream);
}
