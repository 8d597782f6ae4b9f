#include "base/memory_usage.h"

static void free_caller(void *data)
{
    g_free(((caller_usage *)data)->name);
    g_free(data);
}

memory_usage memory_usage_new(void)
{
    return (memory_usage){.callers =
                              g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_caller)};
}

void memory_usage_clear(memory_usage *table)
{
    g_hash_table_unref(table->callers);
}

static caller_usage *caller_named(memory_usage *table, const char *name)
{
    caller_usage *found = g_hash_table_lookup(table->callers, name);
    if (!found) {
        found = g_new(caller_usage, 1);
        *found = (caller_usage){.table = table, .name = g_strdup(name)};
        g_hash_table_insert(table->callers, found->name, found);
    }
    return found;
}

/* Frees the item's caller if this was its last item, unless that caller is `kept`. */
static void uncount(memory_usage_item *item, const caller_usage *kept)
{
    caller_usage *caller = g_steal_pointer(&item->caller);
    if (!caller)
        return;
    g_queue_unlink(&caller->items, &item->link);
    caller->amount -= item->amount;
    caller->table->total -= item->amount;
    item->amount = 0;
    if (!caller->items.head && caller != kept)
        g_hash_table_remove(caller->table->callers, caller->name);
}

void memory_usage_set(memory_usage *table, memory_usage_item *item, const char *caller,
                      size_t amount)
{
    caller_usage *usage = caller_named(table, caller);
    uncount(item, usage);
    *item = (memory_usage_item){item->owner, amount, usage, {.data = item}};
    g_queue_push_tail_link(&usage->items, &item->link);
    usage->amount += amount;
    table->total += amount;
}

void memory_usage_remove(memory_usage_item *item)
{
    uncount(item, NULL);
}

const caller_usage *memory_usage_heaviest(const memory_usage *table)
{
    const caller_usage *heaviest = NULL;
    GHashTableIter callers;
    g_hash_table_iter_init(&callers, table->callers);
    for (void *each; g_hash_table_iter_next(&callers, NULL, &each);)
        if (!heaviest || ((const caller_usage *)each)->amount > heaviest->amount)
            heaviest = each;
    return heaviest;
}

const memory_usage_item *memory_usage_largest_item(const caller_usage *caller)
{
    const memory_usage_item *largest = NULL;
    for (const GList *link = caller->items.head; link; link = link->next)
        if (!largest || ((const memory_usage_item *)link->data)->amount > largest->amount)
            largest = link->data;
    return largest;
}
