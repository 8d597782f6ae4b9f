/* How much memory each caller is using, item by item, for finding who has more than a share. */

#pragma once

#include <glib.h>
#include <stddef.h>

typedef struct memory_usage memory_usage;

/* Its owner keeps it, starts it zeroed, and sets `owner`. */
typedef struct {
    void *owner;
    size_t amount;
    struct caller_usage *caller; /* NULL while it is not counted */
    GList link;
} memory_usage_item;

/* It exists while it has items. */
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

/* Counts the item here, and no longer wherever it was counted before. */
void memory_usage_set(memory_usage *table, memory_usage_item *item, const char *caller,
                      size_t amount);

/* Does nothing unless it is counted. */
void memory_usage_remove(memory_usage_item *item);

/* The caller that has the most, or NULL. */
const caller_usage *memory_usage_heaviest(const memory_usage *table);

const memory_usage_item *memory_usage_largest_item(const caller_usage *caller);
