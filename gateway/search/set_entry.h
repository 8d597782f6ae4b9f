/* The inside of the set cache: how long a set is kept, what it takes, and the keys that lead to it.
 */
#pragma once

#include "base/memory_usage.h"
#include "gateway/search/paging_history.h"
#include "gateway/search/set_cache.h"

struct set_cache {
    loop *loop;
    const config_limits *limits;
    redis *redis;
    GQueue entries;     /* the one that was used longest ago comes first */
    GHashTable *claims; /* by key */
    memory_usage in_use;
    memory_usage unused;
    paging_history *history;
    guint64 sets_begun;
    timer *expiry;
};

typedef struct {
    set_cache *cache;
    char scope[SCOPE_SIZE];
    char *query;
    GPtrArray *breakers;
    journal *journal; /* or NULL */
    result_set *set;
    GList link;
    GQueue claims;
    GSList *ids; /* those of its claims, one for each lifetime that has been asked for */
    milliseconds began;
    milliseconds used;
    guint64 number;
    GQueue holds;
    memory_usage_item memory;
    size_t claim_memory;
} entry;

struct set_hold {
    entry *entry; /* NULL once it has been broken */
    GList link;
};

/* A way to a set. A search's key leads to its newest set; a reader's keys lead to those that it
 * began, had counted, or has read up to a position; and an id and a journal's name are keys too. */
typedef struct {
    char *key;
    entry *entry;
    GList link;

    /* Of an id. Callers share a set, and one's short lifetime must not end it for the others. */
    milliseconds lifetime;
    milliseconds used;
    bool is_in_use;
} claim;

/* Makes the key lead to that set, and no longer to any other. */
claim *entry_add_claim(entry *target, const char *key);

/* Both count as using the set. The second also counts its memory anew. */
void entry_touch(entry *self);
void entry_account(entry *self);

/* After the set has done some work: keeps all sets within their memory, and so may drop any that
 * is not in use, this one too. */
void entry_on_rested(void *context);
