/* Counts and texts that expire, under keys. With Redis, all nodes share them. Each node also keeps
 * the values that it has seen, and answers from those while Redis is away. */
#pragma once

#include "base/io/redis.h"

typedef struct expiring_table expiring_table;

/* `redis` may be NULL. */
expiring_table *expiring_table_new(loop *loop, redis *redis);

/* For shutting down, after redis_close_now(): calls the callbacks that are still due. */
void expiring_table_answer_now(expiring_table *table);
void expiring_table_free(expiring_table *table);

typedef struct {
    gint64 count;
    const char *text;       /* or NULL */
    milliseconds time_left; /* until a count starts again */
} expiring_value;

/* It is called later, from the loop, and cannot be cancelled. */
typedef void expiring_table_fn(void *context, const expiring_value *value);

/* Adds to a count. The count goes back to 0 when `window` has passed since it left 0. `done` may be
 * NULL. */
void expiring_table_add(expiring_table *table, const char *key, gint64 amount, milliseconds window,
                        expiring_table_fn *done, void *context);

/* Stores a text, or reads it if `text` is NULL. Either way, it then lasts for `lifetime`. */
void expiring_table_renew(expiring_table *table, const char *key, const char *text,
                          milliseconds lifetime, expiring_table_fn *done, void *context);

/* Does that on this node alone. Returns the text, which lasts until the table next changes, or
 * NULL. */
const char *expiring_table_renew_locally(expiring_table *table, const char *key, const char *text,
                                         milliseconds lifetime);
