/* A Redis server that may be away, on the loop. Everything is asked of it as a Lua script, so that
 * each step is atomic. It connects again by itself. */
#pragma once

#include "base/io/loop.h"

/* In a script, what every key starts with. The number is that of the keys' format. */
#define REDIS_PREFIX "'srugate:1:'"

typedef struct {
    const char *host; /* NULL if there is no Redis */
    int port;
    const char *database;
    const char *user; /* these three may be NULL */
    const char *password;
    const char *ca_file;
    bool is_secure;
} redis_address;

typedef struct redis redis;
typedef struct redis_call redis_call;

/* The address is copied. */
redis *redis_new(loop *loop, const redis_address *address, GError **error);

/* Calls that are out fail, and it is away for good. */
void redis_close(redis *redis);
void redis_free(redis *redis);

bool redis_is_up(const redis *redis);

/* `values` are the script's flat list, as GBytes with a NUL after each; or NULL if Redis has gone.
 */
typedef void redis_fn(void *context, const GPtrArray *values);

/* The script's ARGV is `texts`, up to their NULL, and then `bytes` if there are any. It calls any
 * `done` later. It returns NULL, and calls nothing, if `redis` is NULL or is known to be away. */
redis_call *redis_run(redis *redis, const char *script, const char *const *texts, GBytes *bytes,
                      redis_fn *done, void *context);

/* The script still runs. */
void redis_cancel(redis_call *call);

static inline const char *redis_text(const GPtrArray *values, size_t index)
{
    return values && index < values->len ? g_bytes_get_data(values->pdata[index], NULL) : "";
}

static inline gint64 redis_number(const GPtrArray *values, size_t index)
{
    return g_ascii_strtoll(redis_text(values, index), NULL, 10);
}

/* A number among the texts. It lasts until the end of the block. */
#define REDIS_NUMBER(number) redis_spell((char[24]){0}, (gint64)(number))
static inline const char *redis_spell(char text[24], gint64 number)
{
    g_snprintf(text, 24, "%" G_GINT64_FORMAT, number);
    return text;
}
