#include "gateway/search/list/merger.h"

#include "records/match/match.h"

/* Under one key, at most this many hits are looked at, and at most this many are compared. */
enum { MOST_PASSED = 256, MOST_COMPARED = 32 };

/* This many hits with one title and year get the further keys that tell them apart. */
enum { COMMON_TITLE = MOST_COMPARED / 2 };

enum { FIRST_SLOTS = 1024 };

typedef struct hit_link {
    hit *hit;
    const struct hit_link *next;
} hit_link;

/* A record has about seven keys, and GHashTable would take as long over them as all else here. */
typedef struct {
    guint key;
    guint count : 31;
    guint is_common_title : 1; /* all hits with this title have complete profiles */
    const hit_link *newest;    /* NULL in a free slot */
} key_slot;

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
    key_slot *slots;
    size_t slot_count; /* a power of two; or 0 before the first record */
    size_t used_slots;
    size_t lookups; /* how often merger_find() has been called */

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
    *self = (merger){.arena = arena_new(), .source_count = source_count};
    return self;
}

void merger_free(merger *merger)
{
    g_free(merger->slots);
    arena_free(merger->arena);
    g_free(merger);
}

size_t merger_memory(const merger *merger)
{
    return arena_size(merger->arena) + merger->slot_count * sizeof *merger->slots;
}

/* Gives the key's slot, or the free one that it would take. */
static key_slot *slot_of(const merger *self, guint key)
{
    size_t last = self->slot_count - 1;
    size_t at = key & last;
    while (self->slots[at].newest && self->slots[at].key != key)
        at = (at + 1) & last;
    return &self->slots[at];
}

static void grow_slots(merger *self)
{
    g_autofree key_slot *old = self->slots;
    size_t old_count = self->slot_count;
    self->slot_count = MAX(2 * old_count, FIRST_SLOTS);
    self->slots = g_new0(key_slot, self->slot_count);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].newest)
            *slot_of(self, old[i].key) = old[i];
}

static const hit_link *hits_under(const merger *self, guint key)
{
    return slot_of(self, key)->newest;
}

static void index_hit(merger *self, guint key, hit *hit)
{
    key_slot *slot = slot_of(self, key);
    if (slot->newest && slot->newest->hit == hit)
        return;
    hit_link *added = arena_reserve(self->arena, sizeof *added);
    *added = (hit_link){hit, slot->newest};
    self->used_slots += !slot->newest;
    *slot = (key_slot){key, slot->count + 1, slot->is_common_title, added};
    if (4 * self->used_slots > 3 * self->slot_count)
        grow_slots(self);
}

static bool is_among(guint key, const guint *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (keys[i] == key)
            return true;
    return false;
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
    guint known[MAX_MATCH_KEYS];
    size_t known_count = match_keys(partial, known);
    profile_complete(partial, self->arena, found);
    guint keys[MAX_MATCH_KEYS];
    for (size_t i = 0, count = match_keys(partial, keys); i < count; i++)
        if (!is_among(keys[i], known, known_count))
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

/* Only complete profiles have the keys that tell apart records with the same title. Just the first
 * hits under a title's key came before it was common, however many others have come since. */
static void complete_if_common(merger *self, record *record)
{
    key_slot *slot = slot_of(self, match_title_key(self->profile));
    if (slot->count < COMMON_TITLE)
        return;
    profile_complete(self->profile, self->arena, record);
    if (slot->is_common_title)
        return;
    slot->is_common_title = true;
    hit *oldest[COMMON_TITLE] = {NULL};
    size_t place = slot->count;
    for (const hit_link *each = slot->newest; each; each = each->next)
        if (--place < COMMON_TITLE)
            oldest[place] = each->hit;
    for (size_t i = 0; i < COMMON_TITLE && oldest[i]; i++)
        complete_hit(self, oldest[i]);
}

hit *merger_find(merger *merger, record *record, size_t source)
{
    merger->source = source;
    merger->lookups++;
    merger->profile = partial_profile_of(merger->arena, record);
    if (merger->slot_count == 0)
        grow_slots(merger);
    complete_if_common(merger, record);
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
