#include "store/cache.h"

#include "store/searching.h"

enum { MIB = 1024 * 1024, FOR_TEXTS = 2 * MIB };

enum { FOR_PIECES = 10 * MIB };

/* The words get so many bytes for each record, within these bounds. */
enum { FOR_EACH_RECORD = 80, LEAST_FOR_WORDS = 12 * MIB, MOST_FOR_WORDS = 256 * MIB };

/* If the facets have grown beyond this, the next search begins a new cache. */
enum { FOR_FACETS = 256 * MIB };

struct store_cache {
    GMutex lock;
    cached_state *latest; /* Or NULL. */
};

static void clear_cached(void *data)
{
    cached_state *self = data;
    facet_table_free(self->facets);
    box_cache_free(self->words);
    box_cache_free(self->pieces);
    box_cache_free(self->texts);
}

void cached_state_unref(cached_state *cached)
{
    g_atomic_rc_box_release_full(cached, clear_cached);
}

store_cache *store_cache_new(void)
{
    store_cache *self = g_new0(store_cache, 1);
    g_mutex_init(&self->lock);
    return self;
}

void store_cache_free(store_cache *cache)
{
    g_clear_pointer(&cache->latest, cached_state_unref);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static cached_state *new_cached(const store_state *state)
{
    size_t for_words =
        CLAMP((size_t)state->last_id * FOR_EACH_RECORD, LEAST_FOR_WORDS, MOST_FOR_WORDS);
    cached_state *self = g_atomic_rc_box_new(cached_state);
    *self = (cached_state){*state, facet_table_new(), box_cache_new(for_words),
                           box_cache_new(FOR_PIECES), box_cache_new(FOR_TEXTS)};
    return self;
}

static bool is_usable(const cached_state *cached, const store_state *state)
{
    return cached && store_states_equal(&cached->state, state) &&
           facet_table_memory(cached->facets) <= FOR_FACETS;
}

void store_use_cache(store *store, store_cache *cache, const store_state *state)
{
    cached_state *former = NULL;
    g_mutex_lock(&cache->lock);
    if (!is_usable(cache->latest, state)) {
        former = cache->latest;
        cache->latest = new_cached(state);
    }
    store->cached = g_atomic_rc_box_acquire(cache->latest);
    g_mutex_unlock(&cache->lock);
    g_clear_pointer(&former, cached_state_unref);
}

bool cached_has_row(store *store, const char *select, bool *has_row, GError **error)
{
    g_autoptr(text_box) answer = box_cache_get(cached_texts(store), select);
    if (!answer) {
        db_start(store->db, select, NULL, 0);
        answer = g_atomic_rc_box_dup(2, db_next(store->db) ? "1" : "0");
        if (!db_finish(store->db, error))
            return false;
        box_cache_put(cached_texts(store), select, answer);
    }
    *has_row = *answer == '1';
    return true;
}
