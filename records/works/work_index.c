#include "records/works/work_index.h"

#include "records/works/work_match.h"

/* A record is compared with only so many others under each key, and in each work, so that the time
 * grows no faster than the number of records. */
enum { MOST_UNDER_KEY = 64, MOST_IN_WORK = 256 };

enum { HASH_ENTRY_SIZE = 32, TOP_PRIORITY = 3 };

typedef struct work work;

typedef struct edition {
    work_profile profile;
    work *work;
    const struct edition *next; /* in its work */
} edition;

struct work {
    guint number;
    const edition *editions;
    const edition *last_conflict; /* it is not compared with these editions again */
};

/* The editions under one key, with the latest first. */
typedef struct key_entry {
    guint64 key;
    const edition *edition;
    const struct key_entry *next;
} key_entry;

struct work_index {
    arena *arena;
    GHashTable *keys; /* of key_entry, which begins with its key */
    guint work_count;
};

work_index *work_index_new(void)
{
    work_index *self = g_new(work_index, 1);
    *self = (work_index){arena_new(), g_hash_table_new(g_int64_hash, g_int64_equal), 0};
    return self;
}

void work_index_free(work_index *index)
{
    g_hash_table_unref(index->keys);
    arena_free(index->arena);
    g_free(index);
}

size_t work_index_memory(const work_index *index)
{
    return arena_size(index->arena) + (size_t)HASH_ENTRY_SIZE * g_hash_table_size(index->keys);
}

static bool fits_in(work *self, const edition *added)
{
    const edition *each = self->editions;
    for (int i = 0; each && i < MOST_IN_WORK && self->last_conflict != added;
         i++, each = each->next)
        if (work_conflict(&each->profile, &added->profile))
            self->last_conflict = added;
    return self->last_conflict != added;
}

static work *find_work(const work_index *self, guint64 key, const edition *added)
{
    work *found = NULL;
    const key_entry *entry = g_hash_table_lookup(self->keys, &key);
    for (int i = 0; entry && i < MOST_UNDER_KEY; i++, entry = entry->next) {
        const edition *other = entry->edition;
        if ((!found || other->work->number < found->number) &&
            work_match(&other->profile, &added->profile) && fits_in(other->work, added))
            found = other->work;
    }
    return found;
}

static guint add_edition(work_index *self, const work_profile *profile)
{
    guint64 keys[MOST_WORK_KEYS];
    size_t key_count = work_keys(profile, keys);
    if (key_count == 0)
        return self->work_count++;
    edition *added = arena_memdup(self->arena, &(edition){.profile = *profile}, sizeof *added);
    for (size_t i = 0; i < key_count && !added->work; i++)
        added->work = find_work(self, keys[i], added);
    if (!added->work)
        added->work =
            arena_memdup(self->arena, &(work){.number = self->work_count++}, sizeof(work));
    added->next = added->work->editions;
    added->work->editions = added;
    for (size_t i = 0; i < key_count; i++) {
        key_entry entry = {keys[i], added, g_hash_table_lookup(self->keys, &keys[i])};
        g_hash_table_add(self->keys, arena_memdup(self->arena, &entry, sizeof entry));
    }
    return added->work->number;
}

/* A record with several titles or names goes first, since it can join others that have one each. */
static int priority_of(const work_profile *profile)
{
    return 2 * (profile->title.all.count > 1) + (profile->author.names.count > 1);
}

void work_index_add(work_index *index, const work_profile *profiles, size_t count, guint *works)
{
    for (int priority = TOP_PRIORITY; priority >= 0; priority--)
        for (size_t i = 0; i < count; i++)
            if (priority_of(&profiles[i]) == priority)
                works[i] = add_edition(index, &profiles[i]);
}
