#include "gateway/search/merger.h"

#include "records/match/match.h"

/* Under one key: how many hits are looked at, and how many of them are compared. */
enum { MOST_PASSED = 256, MOST_COMPARED = 32, KEY_OVERHEAD = 24 };

typedef struct entry {
    hit *hit;
    const struct entry *next;
} entry;

struct merger {
    arena *arena;
    GHashTable *entries; /* by key, the newest first */
    size_t searches;
};

merger *merger_new(void)
{
    merger *self = g_new(merger, 1);
    *self = (merger){arena_new(), g_hash_table_new(NULL, NULL), 0};
    return self;
}

void merger_free(merger *merger)
{
    g_hash_table_unref(merger->entries);
    arena_free(merger->arena);
    g_free(merger);
}

size_t merger_memory(const merger *merger)
{
    return arena_size(merger->arena) + (size_t)KEY_OVERHEAD * g_hash_table_size(merger->entries);
}

const profile *merger_profile(merger *merger, record *record)
{
    return profile_of(merger->arena, record);
}

static bool is_held_by(const hit *candidate, const source_settings *source)
{
    for (const holder *each = candidate->holders; each; each = each->next)
        if (each->source == source)
            return true;
    return false;
}

static verdict compare_with_hit(const profile *newcomer, const hit *candidate)
{
    verdict best = {0};
    for (const holder *each = candidate->holders; each; each = each->next) {
        verdict found = match_compare(newcomer, each->profile);
        if (found.forbidden)
            return found;
        best = found.strength > best.strength ? found : best;
    }
    return best;
}

hit *merger_find(merger *merger, const profile *profile, const source_settings *source,
                 const char **reason)
{
    guint keys[MAX_MATCH_KEYS];
    size_t count = match_keys(profile, keys);
    hit *found = NULL;
    verdict best = {0};
    merger->searches++;
    for (size_t i = 0; i < count; i++) {
        const entry *each = g_hash_table_lookup(merger->entries, GUINT_TO_POINTER(keys[i]));
        for (int passed = 0, compared = 0; each && passed < MOST_PASSED && compared < MOST_COMPARED;
             each = each->next, passed++) {
            if (each->hit->last_compared == merger->searches || is_held_by(each->hit, source))
                continue;
            each->hit->last_compared = merger->searches;
            compared++;
            verdict result = compare_with_hit(profile, each->hit);
            /* Of equals, the one that came first. */
            if (result.strength > 0 && result.strength >= best.strength) {
                best = result;
                found = each->hit;
            }
        }
    }
    *reason = best.reason;
    return found;
}

void merger_add(merger *merger, const profile *profile, hit *hit)
{
    guint keys[MAX_MATCH_KEYS];
    size_t count = match_keys(profile, keys);
    for (size_t i = 0; i < count; i++) {
        const entry *newest = g_hash_table_lookup(merger->entries, GUINT_TO_POINTER(keys[i]));
        if (!newest || newest->hit != hit)
            g_hash_table_insert(merger->entries, GUINT_TO_POINTER(keys[i]),
                                arena_memdup(merger->arena, &(entry){hit, newest}, sizeof(entry)));
    }
}
