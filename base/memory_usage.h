/* Counts how much memory each caller is using, item by item. When memory runs short, the counts
 * show which caller uses the most, and which item to drop. */

#pragma once

#include <glib.h>
#include <stddef.h>

typedef struct memory_usage memory_usage;

/* One thing that uses memory, such as a result set. Its owner embeds it, zeroes it and sets
 * `owner`. */
typedef struct {
    void *owner;
    size_t amount;
    struct caller_usage *caller; /* NULL while it is not counted */
    GList link;
} memory_usage_item;

/* One caller's items. It is freed when its last item is removed. */
typedef struct caller_usage {
    memory_usage *table;
    char *name;
    size_t amount;
    GQueue items; /* the one that was set longest ago is first */
} caller_usage;

struct memory_usage {
    size_t total;
    GHashTable *callers; /* by name */
};

memory_usage memory_usage_new(void);
void memory_usage_clear(memory_usage *table);

/* Counts `amount` bytes for the item under that caller, in place of any earlier count for it. */
void memory_usage_set(memory_usage *table, memory_usage_item *item, const char *caller,
                      size_t amount);

/* Stops counting the item. It does nothing if the item is not being counted. */
void memory_usage_remove(memory_usage_item *item);

/* Returns the caller that uses the most memory, or NULL if nothing is counted. */
const caller_usage *memory_usage_heaviest(const memory_usage *table);

const memory_usage_item *memory_usage_largest_item(const caller_usage *caller);
