/* How much memory each caller is using, item by item, for finding who has more than a share. */

#pragma once

#include <glib.h>
#include <stddef.h>

typedef struct usage usage;

/* Its owner keeps it, starts it zeroed, and sets `owner`. */
typedef struct {
    void *owner;
    size_t amount;
    struct caller_usage *caller; /* NULL while it is not counted */
    GList link;
} usage_item;

/* It exists while it has items. */
typedef struct caller_usage {
    usage *table;
    char *name;
    size_t amount;
    GQueue items; /* the one that was set longest ago is first */
} caller_usage;

struct usage {
    size_t total;
    GHashTable *callers; /* by name */
};

usage usage_new(void);
void usage_clear(usage *table);

/* Counts the item here, and no longer wherever it was counted before. */
void usage_set(usage *table, usage_item *item, const char *caller, size_t amount);

/* Does nothing unless it is counted. */
void usage_remove(usage_item *item);

/* The caller that has the most, or NULL. */
const caller_usage *usage_heaviest(const usage *table);

const usage_item *usage_largest_item(const caller_usage *caller);
