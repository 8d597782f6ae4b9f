#include "db/pool.h"

#include "base/error.h"

struct db_pool {
    db_address address;
    GAsyncQueue *idle; /* The connection that was used last comes first. */
};

db_pool *db_pool_new(db_address address)
{
    db_pool *self = g_new(db_pool, 1);
    *self = (db_pool){address, g_async_queue_new_full((GDestroyNotify)db_close)};
    return self;
}

void db_pool_free(db_pool *pool)
{
    g_async_queue_unref(pool->idle);
    g_free(pool);
}

size_t db_pool_idle_count(db_pool *pool)
{
    return g_async_queue_length(pool->idle);
}

static void put_back(db_pool *self, db *db)
{
    if (db_end(db))
        g_async_queue_push_front(self->idle, db);
    else
        db_close(db);
}

static bool is_worth_retrying(const GError *error, bool was_idle)
{
    return error->code == ERROR_TRY_AGAIN ||
           (was_idle && g_error_matches(error, SRUGATE_ERROR, ERROR_UNREACHABLE));
}

bool db_pool_read(db_pool *pool, db_limit limit, db_read_fn *read, void *context, GError **error)
{
    for (;;) {
        db *connection = g_async_queue_try_pop(pool->idle);
        bool was_idle = connection;
        connection = connection ? connection : db_open(&pool->address, limit, error);
        if (!connection)
            return false;
        bool has_worked = db_begin(connection, limit, error) && read(context, connection, error);
        bool is_too_late = db_limit_reached(connection);
        put_back(pool, connection);
        if (has_worked || is_too_late || !is_worth_retrying(*error, was_idle))
            return has_worked;
        g_clear_error(error);
    }
}
