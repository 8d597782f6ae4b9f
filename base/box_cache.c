#include "base/box_cache.h"

#include <string.h>

/* The bytes that an entry takes in the hash table, and as the headers of its allocations. */
enum { ENTRY_OVERHEAD = 96 };
enum { LARGEST_SHARE_DIVISOR = 8 };

typedef struct {
    GList link; /* Its data is the box. It comes first, so that a link leads to its entry. */
    size_t size;
    char key[];
} entry;

struct box_cache {
    GMutex lock;
    GHashTable *entries;
    GQueue by_use; /* The one that was used longest ago is first. */
    size_t size;
    size_t most;
};

static void free_entry(void *data)
{
    entry *self = data;
    g_atomic_rc_box_release(self->link.data);
    g_free(self);
}

box_cache *box_cache_new(size_t most_bytes)
{
    box_cache *self = g_new(box_cache, 1);
    *self = (box_cache){.entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_entry),
                        .most = most_bytes};
    g_mutex_init(&self->lock);
    return self;
}

void box_cache_free(box_cache *cache)
{
    g_hash_table_unref(cache->entries);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

void *box_cache_get(box_cache *cache, const char *key)
{
    if (!cache)
        return NULL;
    g_mutex_lock(&cache->lock);
    entry *found = g_hash_table_lookup(cache->entries, key);
    if (found) {
        g_queue_unlink(&cache->by_use, &found->link);
        g_queue_push_tail_link(&cache->by_use, &found->link);
    }
    void *box = found ? g_atomic_rc_box_acquire(found->link.data) : NULL;
    g_mutex_unlock(&cache->lock);
    return box;
}

static void add_entry(box_cache *self, const char *key, void *box, size_t size)
{
    entry *added = g_malloc(sizeof *added + strlen(key) + 1);
    *added = (entry){.link.data = g_atomic_rc_box_acquire(box), .size = size};
    g_hash_table_insert(self->entries, memcpy(added->key, key, strlen(key) + 1), added);
    g_queue_push_tail_link(&self->by_use, &added->link);
    for (self->size += size; self->size > self->most;) {
        entry *oldest = (entry *)g_queue_pop_head_link(&self->by_use);
        self->size -= oldest->size;
        g_hash_table_remove(self->entries, oldest->key);
    }
}

void box_cache_put(box_cache *cache, const char *key, void *box)
{
    size_t size = ENTRY_OVERHEAD + sizeof(entry) + strlen(key) + g_atomic_rc_box_get_size(box);
    if (!cache || size > cache->most / LARGEST_SHARE_DIVISOR)
        return;
    g_mutex_lock(&cache->lock);
    if (!g_hash_table_contains(cache->entries, key))
        add_entry(cache, key, box, size);
    g_mutex_unlock(&cache->lock);
}
