/* This is compiled instead of redis.c when srugate is built without hiredis. */
#include "base/error.h"
#include "base/io/redis.h"

redis *redis_new(loop *loop, const redis_address *address, GError **error)
{
    (void)loop, (void)address;
    error_set(error, "redis: this srugate was built without hiredis");
    return NULL;
}

void redis_close_now(redis *redis)
{
    (void)redis;
}

void redis_free(redis *redis)
{
    (void)redis;
}

bool redis_is_up(const redis *redis)
{
    (void)redis;
    return false;
}

redis_call *redis_run(redis *redis, const char *script, const char *const *texts, GBytes *bytes,
                      redis_fn *done, void *context)
{
    (void)redis, (void)script, (void)texts, (void)bytes, (void)done, (void)context;
    return NULL;
}

void redis_cancel(redis_call *call)
{
    (void)call;
}
