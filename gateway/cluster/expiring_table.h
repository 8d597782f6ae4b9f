/* Counts and texts that expire. With Redis they are all the nodes'; each node also keeps what it
 * has seen, and goes by that while Redis is away. */
#pragma once

#include "base/io/redis.h"

typedef struct ledger ledger;

/* `redis` may be NULL. It is closed first, which answers what has been asked. */
ledger *ledger_new(loop *loop, redis *redis);
void ledger_free(ledger *ledger);

typedef struct {
    gint64 count;
    const char *text;  /* or NULL */
    milliseconds left; /* of a count's window */
} ledger_entry;

/* It may be called at once, and cannot be cancelled. */
typedef void ledger_fn(void *context, const ledger_entry *entry);

/* Adds to a count that starts again `window` after it has left 0. `done` may be NULL. */
void ledger_add(ledger *ledger, const char *key, gint64 amount, milliseconds window,
                ledger_fn *done, void *context);

/* Keeps a text, or with NULL reads it. Either way, it then lasts for `life`. */
void ledger_keep(ledger *ledger, const char *key, const char *text, milliseconds life,
                 ledger_fn *done, void *context);

/* The same on this node alone. It gives the text, until the loop's next turn; or NULL. */
const char *ledger_note(ledger *ledger, const char *key, const char *text, milliseconds life);
