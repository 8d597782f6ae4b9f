#include "gateway/search/merger.h"

#include "records/match/match.h"

/* Under one key, at most this many hits are looked at, and at most this many are compared. */
enum { MOST_PASSED = 256, MOST_COMPARED = 32 };

enum { KEY_OVERHEAD = 24 };

typedef struct hit_link {
    hit *hit;
    const struct hit_link *next;
} hit_link;

typedef struct profile_link {
    match_profile *profile;
    const struct profile_link *next;
} profile_link;

/* What the merger knows of one hit. Equal profiles are listed once, so many copies of a record cost
 * no more comparisons than one. */
typedef struct match_state {
    const profile_link *profiles;
    size_t last_compared; /* the lookup that last compared a record with it */
    guint8 sources[];     /* a bit for each source that holds it */
} match_state;

struct merger {
    arena *arena;
    size_t source_count;
    GHashTable *hits_by_key; /* of hit_link, with the newest hit first */
    size_t lookups;          /* how often merger_find() has been called */

    /* What the last merger_find() leaves for merger_add(). */
    match_profile *profile;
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
                     .hits_by_key = g_hash_table_new(NULL, NULL)};
    return self;
}

void merger_free(merger *merger)
{
    g_hash_table_unref(merger->hits_by_key);
    arena_free(merger->arena);
    g_free(merger);
}

size_t merger_memory(const merger *merger)
{
    return arena_size(merger->arena) +
           (size_t)KEY_OVERHEAD * g_hash_table_size(merger->hits_by_key);
}

static const hit_link *hits_under(const merger *self, guint key)
{
    return g_hash_table_lookup(self->hits_by_key, GUINT_TO_POINTER(key));
}

static void index_hit(merger *self, guint key, hit *hit)
{
    const hit_link *newest = hits_under(self, key);
    if (!newest || newest->hit != hit)
        g_hash_table_insert(self->hits_by_key, GUINT_TO_POINTER(key),
                            arena_memdup(self->arena, &(hit_link){hit, newest}, sizeof(hit_link)));
}

/* A profile begins with only its cheap parts, and is completed only when another record may match
 * it. A hit that still has a partial profile has had no duplicate, so the profile is of its record.
 */
static void complete_hit(merger *self, hit *hit)
{
    match_profile *partial = hit->match->profiles->profile;
    if (partial->is_complete)
        return;
    g_autoptr(record) found = hit_record(hit);
    profile_complete(partial, self->arena, found);
    guint keys[MAX_MATCH_KEYS];
    for (size_t i = 0, count = match_keys(partial, keys); i < count; i++)
        if (!hits_under(self, keys[i]))
            index_hit(self, keys[i], hit);
}

static bool is_held_by(const hit *candidate, size_t source)
{
    return candidate->match->sources[source / CHAR_BIT] & 1U << source % CHAR_BIT;
}

static match_result compare_with_hit(merger *self, record *record, hit *candidate)
{
    match_profile *incoming = self->profile;
    if (!candidate->holders->next &&
        !match_is_possible(incoming, candidate->match->profiles->profile, self->arena))
        return (match_result){0};
    profile_complete(incoming, self->arena, record);
    complete_hit(self, candidate);
    match_result best = {0};
    for (const profile_link *each = candidate->match->profiles; each; each = each->next) {
        match_result found = match_compare(incoming, each->profile);
        if (found.forbidden)
            return found;
        best = found.strength > best.strength ? found : best;
    }
    return best;
}

static bool has_holder_with_id(const hit *candidate, const char *id)
{
    for (const holder *each = candidate->holders; each && id; each = each->next)
        if (g_strcmp0(each->id, id) == 0)
            return true;
    return false;
}

typedef struct {
    hit *hit;
    match_result result;
} best_match;

static void compare_under_key(merger *self, record *record, guint key, best_match *best)
{
    const hit_link *each = hits_under(self, key);
    for (int passed = 0, compared = 0; each && passed < MOST_PASSED && compared < MOST_COMPARED;
         each = each->next, passed++) {
        if (each->hit->match->last_compared == self->lookups || is_held_by(each->hit, self->source))
            continue;
        each->hit->match->last_compared = self->lookups;
        compared++;
        match_result result = compare_with_hit(self, record, each->hit);
        /* Two sources may have copies of the same two records, which differ in little but the id.
         */
        result.strength = result.strength > 0 ? 2 * result.strength +
                                                    has_holder_with_id(each->hit, record_id(record))
                                              : 0;
        /* Of equally strong matches under one key, the oldest is seen last, and wins. */
        if (result.strength > 0 && result.strength >= best->result.strength)
            *best = (best_match){each->hit, result};
    }
}

hit *merger_find(merger *merger, record *record, size_t source)
{
    merger->source = source;
    merger->lookups++;
    merger->profile = partial_profile_of(merger->arena, record);
    /* Only complete profiles have the keys that tell apart records with the same title. */
    const hit_link *same_title = hits_under(merger, match_title_key(merger->profile));
    if (same_title) {
        profile_complete(merger->profile, merger->arena, record);
        complete_hit(merger, same_title->hit);
    }
    merger->key_count = match_keys(merger->profile, merger->keys);
    best_match best = {0};
    for (size_t i = 0; i < merger->key_count; i++)
        compare_under_key(merger, record, merger->keys[i], &best);
    merger->reason = best.result.reason;
    return best.hit;
}

static void add_profile(merger *self, match_state *state)
{
    for (const profile_link *each = state->profiles; each; each = each->next)
        if (profile_equal(each->profile, self->profile))
            return;
    state->profiles = arena_memdup(self->arena, &(profile_link){self->profile, state->profiles},
                                   sizeof(profile_link));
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
        index_hit(merger, merger->keys[i], hit);
}
