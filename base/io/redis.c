/* hiredis only encodes and decodes here, because its own connections block on DNS. */
#include "base/io/redis.h"

#include "base/arena.h"
#include "base/io/log.h"
#include "base/io/stream.h"

#include <hiredis.h>
#include <string.h>

enum { REPLY_TIMEOUT = 1000, RECONNECT_DELAY = 250 };

/* A new connection is tested with a write, because a server that is full or is a replica answers
 * PING but is of no use. */
#define WRITE_TEST "return {redis.call('SET', " REDIS_PREFIX " .. 'trial', 1, 'PX', 1000).ok}"

struct redis {
    loop *loop;
    arena *arena;
    redis_address address;
    tls_trust *trust;
    stream *stream;
    redisReader *reader;
    GQueue calls;
    timer *timer; /* times out a reply while connected, and otherwise reconnects */
    bool is_up;
};

struct redis_call {
    redis_fn *done;
    void *context;
};

static void disconnect(redis *self)
{
    self->is_up = false;
    g_clear_pointer(&self->stream, stream_free);
    g_clear_pointer(&self->reader, redisReaderFree);
    while (self->calls.head) {
        g_autofree redis_call *call = g_queue_pop_head(&self->calls);
        if (call->done)
            call->done(call->context, NULL);
    }
}

static void on_lost(void *context, const char *reason)
{
    redis *self = context;
    if (self->is_up)
        log_line("Redis is away, so this node goes on alone: %s", reason);
    disconnect(self);
    timer_start(self->timer, RECONNECT_DELAY);
}

static GBytes *value_of(const redisReply *reply)
{
    const char *text = reply->type == REDIS_REPLY_INTEGER ? REDIS_NUMBER(reply->integer)
                       : reply->str                       ? reply->str
                                                          : "";
    size_t length = reply->str ? reply->len : strlen(text);
    return g_bytes_new_take(g_memdup2(text, length + 1), length);
}

static void take_reply(redis *self, const redisReply *reply)
{
    if (reply->type == REDIS_REPLY_ERROR || !self->calls.head) {
        on_lost(self, reply->str ? reply->str : "it has answered out of turn");
        return;
    }
    g_autofree redis_call *call = g_queue_pop_head(&self->calls);
    if (self->calls.head)
        timer_start(self->timer, REPLY_TIMEOUT);
    else
        timer_stop(self->timer);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < reply->elements; i++)
        g_ptr_array_add(values, value_of(reply->element[i]));
    if (call->done)
        call->done(call->context, values);
}

static void on_received(void *context, GByteArray *input)
{
    redis *self = context;
    redisReaderFeed(self->reader, (const char *)input->data, input->len);
    g_byte_array_set_size(input, 0);
    while (self->reader) {
        void *reply = NULL;
        if (redisReaderGetReply(self->reader, &reply) != REDIS_OK)
            on_lost(self, "what answers there is not Redis");
        if (!reply)
            return;
        take_reply(self, reply);
        freeReplyObject(reply);
    }
}

static redis_call *send_command(redis *self, const char *const *words, const char *const *more,
                                GBytes *bytes)
{
    size_t first = g_strv_length((char **)words);
    size_t texts = first + (more ? g_strv_length((char **)more) : 0);
    g_autofree const char **values = g_new(const char *, texts + 1);
    g_autofree size_t *lengths = g_new(size_t, texts + 1);
    for (size_t i = 0; i < texts; i++) {
        values[i] = i < first ? words[i] : more[i - first];
        lengths[i] = strlen(values[i]);
    }
    values[texts] = bytes ? g_bytes_get_data(bytes, &lengths[texts]) : NULL;
    char *command = NULL;
    size_t length = redisFormatCommandArgv(&command, (int)texts + (bytes != NULL), values, lengths);
    stream_send(self->stream, command, length);
    redisFreeCommand(command);
    if (!self->calls.head)
        timer_start(self->timer, REPLY_TIMEOUT);
    g_queue_push_tail(&self->calls, g_new0(redis_call, 1));
    return self->calls.tail->data;
}

static void on_write_tested(void *context, const GPtrArray *values)
{
    redis *self = context;
    if (values && !self->is_up)
        log_line("Redis is back");
    self->is_up = values != NULL;
}

static void connect_to_server(redis *self)
{
    static const stream_handlers handlers = {.received = on_received, .ended = on_lost};
    const redis_address *at = &self->address;
    self->stream = stream_connect(self->loop, at->host, at->port, self->trust, &handlers, self);
    self->reader = redisReaderCreate();
    if (at->password)
        send_command(self, (const char *[]){"AUTH", at->user, NULL},
                     (const char *[]){at->password, NULL}, NULL);
    send_command(self, (const char *[]){"SELECT", at->database, NULL}, NULL, NULL);
    *send_command(self, (const char *[]){"EVAL", WRITE_TEST, "0", NULL}, NULL, NULL) =
        (redis_call){on_write_tested, self};
}

static void on_timer(void *context)
{
    redis *self = context;
    if (self->stream)
        on_lost(self, "it does not answer");
    else
        connect_to_server(self);
}

redis *redis_new(loop *loop, const redis_address *address, GError **error)
{
    tls_trust *trust = address->is_secure ? tls_trust_new(address->ca_file, error) : NULL;
    if (address->is_secure && !trust)
        return NULL;
    arena *memory = arena_new();
    redis *self = arena_array(memory, redis, 1);
    *self = (redis){.loop = loop,
                    .arena = memory,
                    .address = {.host = arena_strdup(memory, address->host),
                                .port = address->port,
                                .database = arena_strdup(memory, address->database),
                                .user = arena_strdup(memory, address->user),
                                .password = arena_strdup(memory, address->password)},
                    .trust = trust,
                    .timer = timer_new(loop, on_timer, self),
                    .is_up = true};
    connect_to_server(self);
    return self;
}

void redis_close_now(redis *redis)
{
    disconnect(redis);
    timer_stop(redis->timer);
}

void redis_free(redis *redis)
{
    redis_close_now(redis);
    timer_free(redis->timer);
    g_clear_pointer(&redis->trust, tls_trust_free);
    arena_free(redis->arena);
}

bool redis_is_up(const redis *redis)
{
    return redis && redis->is_up;
}

redis_call *redis_run(redis *redis, const char *script, const char *const *texts, GBytes *bytes,
                      redis_fn *done, void *context)
{
    if (!redis_is_up(redis))
        return NULL;
    redis_call *call =
        send_command(redis, (const char *[]){"EVAL", script, "0", NULL}, texts, bytes);
    *call = (redis_call){done, context};
    return call;
}

void redis_cancel(redis_call *call)
{
    call->done = NULL;
}
