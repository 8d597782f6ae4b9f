/* Counts and texts that expire. With Redis they are all the nodes'; each node also keeps what it
 * has seen, and goes by that while Redis is away. */
#pragma once

#include "base/io/redis.h"

typedef struct expiring_table expiring_table;

/* `redis` may be NULL. It is closed first, which answers what has been asked. */
expiring_table *expiring_table_new(loop *loop, redis *redis);
void expiring_table_free(expiring_table *table);

typedef struct {
    gint64 count;
    const char *text;  /* or NULL */
    milliseconds left; /* of a count's window */
} expiring_table_entry;

/* It may be called at once, and cannot be cancelled. */
typedef void expiring_table_fn(void *context, const expiring_table_entry *entry);

/* Adds to a count that starts again `window` after it has left 0. `done` may be NULL. */
void expiring_table_add(expiring_table *table, const char *key, gint64 amount, milliseconds window,
                        expiring_table_fn *done, void *context);

/* Keeps a text, or with NULL reads it. Either way, it then lasts for `life`. */
void expiring_table_keep(expiring_table *table, const char *key, const char *text,
                         milliseconds life, expiring_table_fn *done, void *context);

/* The same on this node alone. It gives the text, until the loop's next turn; or NULL. */
const char *expiring_table_note(expiring_table *table, const char *key, const char *text,
                                milliseconds life);
