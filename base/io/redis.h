/* A Redis client on the loop. Every request is a Lua script, so that each is atomic. The server may
 * be down at any time: calls then fail, and the client reconnects by itself. */
#pragma once

#include "base/io/loop.h"

/* The Lua string with which every key starts. The number is the version of the keys' format. */
#define REDIS_PREFIX "'srugate:1:'"

typedef struct {
    const char *host; /* NULL if there is no Redis */
    int port;
    const char *database;
    const char *user;     /* may be NULL */
    const char *password; /* may be NULL */
    const char *ca_file;  /* NULL to trust the system's authorities */
    bool is_secure;
} redis_address;

typedef struct redis redis;
typedef struct redis_call redis_call;

/* The address is copied. */
redis *redis_new(loop *loop, const redis_address *address, GError **error);

/* Disconnects for good, at shutdown, when the loop no longer runs. So it calls the `done` of every
 * unanswered call at once, with NULL. redis_free() does this too. */
void redis_close_now(redis *redis);
void redis_free(redis *redis);

bool redis_is_up(const redis *redis);

/* `values` is the flat list that the script returned, as GBytes with a NUL after each. It is NULL
 * if the call failed. */
typedef void redis_fn(void *context, const GPtrArray *values);

/* Runs a script whose ARGV is `texts`, up to their NULL, followed by `bytes` unless that is NULL.
 * Calls `done`, which may be NULL, later, from the loop. Returns NULL, and never calls `done`, if
 * `redis` is NULL or the server is known to be down. */
redis_call *redis_run(redis *redis, const char *script, const char *const *texts, GBytes *bytes,
                      redis_fn *done, void *context);

/* The call's `done` will not be called, but the script still runs. */
void redis_cancel(redis_call *call);

static inline const char *redis_text(const GPtrArray *values, size_t index)
{
    return values && index < values->len ? g_bytes_get_data(values->pdata[index], NULL) : "";
}

static inline gint64 redis_number(const GPtrArray *values, size_t index)
{
    return g_ascii_strtoll(redis_text(values, index), NULL, 10);
}

/* Formats a number for redis_run()'s `texts`. The string lasts until the end of the block. */
#define REDIS_NUMBER(number) redis_format_number((char[24]){0}, (gint64)(number))
static inline const char *redis_format_number(char text[24], gint64 number)
{
    g_snprintf(text, 24, "%" G_GINT64_FORMAT, number);
    return text;
}
