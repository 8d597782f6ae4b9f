/* Connections to one database that are kept open between transactions. Any thread may use a pool.
 * It opens another connection whenever none is idle, so the number of threads is what limits them.
 */
#pragma once

#include "db/db.h"

typedef struct db_pool db_pool;

/* It does not connect yet. The address's texts must outlive the pool. */
db_pool *db_pool_new(db_address address);
void db_pool_free(db_pool *pool);

size_t db_pool_idle_count(db_pool *pool);

typedef bool db_read_fn(void *context, db *db, GError **error);

/* Calls `read` at once, in a transaction that only reads. It calls it again after ERROR_TRY_AGAIN,
 * or if an idle connection turns out to have been closed. `error` must not be NULL. */
bool db_pool_read(db_pool *pool, db_limit limit, db_read_fn *read, void *context, GError **error);
