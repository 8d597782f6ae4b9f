#include "gateway/search/merger.h"

#include "records/match/match.h"

/* Under one key: how many hits are looked at, and how many of them are compared. */
enum { MOST_PASSED = 256, MOST_COMPARED = 32, KEY_OVERHEAD = 24 };

typedef struct entry {
    hit *hit;
    const struct entry *next;
} entry;

typedef struct listed_profile {
    profile *profile;
    const struct listed_profile *next;
} listed_profile;

/* A newcomer is compared with each different profile, so many copies of a record cost no more than
 * one. */
typedef struct match_state {
    const listed_profile *profiles;
    size_t last_compared;
    guint8 sources[]; /* a bit for each that holds it */
} match_state;

struct merger {
    arena *arena;
    size_t source_count;
    GHashTable *entries; /* by key, the newest first */
    size_t searches;

    /* Of the record that was last looked for. */
    profile *profile;
    size_t source;
    const char *reason;
    guint keys[MAX_MATCH_KEYS];
    size_t key_count;
};

merger *merger_new(size_t source_count)
{
    merger *self = g_new(merger, 1);
    *self = (merger){.arena = arena_new(),
                     .source_count = source_count,
                     .entries = g_hash_table_new(NULL, NULL)};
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

static const entry *entries_under(const merger *self, guint key)
{
    return g_hash_table_lookup(self->entries, GUINT_TO_POINTER(key));
}

static void enter(merger *self, guint key, hit *hit)
{
    const entry *newest = entries_under(self, key);
    if (!newest || newest->hit != hit)
        g_hash_table_insert(self->entries, GUINT_TO_POINTER(key),
                            arena_memdup(self->arena, &(entry){hit, newest}, sizeof(entry)));
}

/* A hit whose profile is a sketch has had no duplicate, so its record is that of the profile. */
static void complete_hit(merger *self, hit *hit)
{
    profile *sketch = hit->match->profiles->profile;
    if (sketch->is_complete)
        return;
    g_autoptr(record) found = hit_record(hit);
    profile_complete(sketch, self->arena, found);
    guint keys[MAX_MATCH_KEYS];
    for (size_t i = 0, count = match_keys(sketch, keys); i < count; i++)
        if (!entries_under(self, keys[i]))
            enter(self, keys[i], hit);
}

static bool is_held_by(const hit *candidate, size_t source)
{
    return candidate->match->sources[source / CHAR_BIT] & 1U << source % CHAR_BIT;
}

static verdict compare_with_hit(merger *self, record *record, hit *candidate)
{
    profile *newcomer = self->profile;
    if (!candidate->holders->next &&
        !match_is_possible(newcomer, candidate->match->profiles->profile))
        return (verdict){0};
    profile_complete(newcomer, self->arena, record);
    complete_hit(self, candidate);
    verdict best = {0};
    for (const listed_profile *each = candidate->match->profiles; each; each = each->next) {
        verdict found = match_compare(newcomer, each->profile);
        if (found.forbidden)
            return found;
        best = found.strength > best.strength ? found : best;
    }
    return best;
}

hit *merger_find(merger *merger, record *record, size_t source)
{
    merger->source = source;
    merger->profile = profile_sketch(merger->arena, record);
    const entry *namesake = entries_under(merger, match_title_key(merger->profile));
    if (namesake) {
        profile_complete(merger->profile, merger->arena, record);
        complete_hit(merger, namesake->hit);
    }
    merger->key_count = match_keys(merger->profile, merger->keys);
    hit *found = NULL;
    verdict best = {0};
    merger->searches++;
    for (size_t i = 0; i < merger->key_count; i++) {
        const entry *each = entries_under(merger, merger->keys[i]);
        for (int passed = 0, compared = 0; each && passed < MOST_PASSED && compared < MOST_COMPARED;
             each = each->next, passed++) {
            if (each->hit->match->last_compared == merger->searches ||
                is_held_by(each->hit, source))
                continue;
            each->hit->match->last_compared = merger->searches;
            compared++;
            verdict result = compare_with_hit(merger, record, each->hit);
            /* Of equals, the one that came first. */
            if (result.strength > 0 && result.strength >= best.strength) {
                best = result;
                found = each->hit;
            }
        }
    }
    merger->reason = best.reason;
    return found;
}

static void add_profile(merger *self, match_state *state)
{
    for (const listed_profile *each = state->profiles; each; each = each->next)
        if (profile_equal(each->profile, self->profile))
            return;
    state->profiles = arena_memdup(self->arena, &(listed_profile){self->profile, state->profiles},
                                   sizeof(listed_profile));
}

void merger_add(merger *merger, hit *hit, holder *holder)
{
    if (!hit->match)
        hit->match =
            arena_alloc(merger->arena, sizeof(match_state) + merger->source_count / CHAR_BIT + 1);
    hit->match->sources[merger->source / CHAR_BIT] |= 1U << merger->source % CHAR_BIT;
    add_profile(merger, hit->match);
    holder->reason = merger->reason;
    if (merger->profile->is_complete)
        merger->key_count = match_keys(merger->profile, merger->keys);
    for (size_t i = 0; i < merger->key_count; i++)
        enter(merger, merger->keys[i], hit);
}
