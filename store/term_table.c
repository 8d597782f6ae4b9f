#include "store/term_table.h"

#include "base/arena.h"
#include "base/for_each.h"

enum { FIRST_SLOTS = 64 };

typedef struct {
    char *
        value; /* It is NULL in a free slot. The term follows it, filled up to a block with NULs. */
    guint32 hash;
    guint32 length;
} term_slot;

/* A term is in the first free slot from its hash on. At most three quarters are in use. */
struct term_table {
    term_slot *slots;
    size_t size; /* A power of two. */
    size_t count;
    size_t value_size;
    guint64 seed; /* It keeps anybody from choosing terms that all have one hash. */
    arena *arena;
};

term_table *term_table_new(size_t value_size)
{
    term_table *self = g_new(term_table, 1);
    *self = (term_table){.slots = g_new0(term_slot, FIRST_SLOTS),
                         .size = FIRST_SLOTS,
                         .value_size = value_size,
                         .seed = (guint64)g_random_int() << 32 | g_random_int(),
                         .arena = arena_new()};
    return self;
}

void term_table_free(term_table *table)
{
    arena_free(table->arena);
    g_free(table->slots);
    g_free(table);
}

static inline guint64 mix(guint64 state)
{
    state *= 0x9E3779B97F4A7C15U;
    return state ^ state >> 32;
}

static inline guint64 mix_block(guint64 state, simd_block bytes)
{
    return mix(mix(state ^ ((simd_halves)bytes)[0]) ^ ((simd_halves)bytes)[1]);
}

/* Most terms fit in one block. Reading all of that, and blanking the rest, needs no branch on the
 * term's length, which the processor could not predict. */
static inline simd_block first_block(const char *term, size_t length, const char *end)
{
    const simd_block positions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return simd_load(term, end - term) & (positions < (signed char)MIN(length, SIMD_SIZE));
}

static term_slot *free_slot(const term_table *self, guint32 hash)
{
    size_t at = hash & (self->size - 1);
    while (self->slots[at].value)
        at = (at + 1) & (self->size - 1);
    return &self->slots[at];
}

static void grow(term_table *self)
{
    g_autofree term_slot *former = self->slots;
    self->size *= 2;
    self->slots = g_new0(term_slot, self->size);
    FOR_EACH_IN (const term_slot, each, former, self->size / 2)
        if (each->value)
            *free_slot(self, each->hash) = *each;
}

static void *add(term_table *self, const char *term, size_t length, guint32 hash)
{
    if (++self->count > self->size / 4 * 3)
        grow(self);
    char *value = arena_alloc(self->arena, self->value_size + MAX(length + 1, SIMD_SIZE));
    memcpy(value + self->value_size, term, length);
    *free_slot(self, hash) = (term_slot){value, hash, length};
    return value;
}

void term_lookup_begin(term_lookup *lookup, term_table *table, const char *term, size_t length,
                       const char *end)
{
    simd_block start = first_block(term, length, end);
    guint64 hash = mix_block(table->seed, start);
    for (size_t at = SIMD_SIZE; at < length; at += SIMD_SIZE)
        hash = mix_block(hash, simd_load(term + at, length - at));
    *lookup = (term_lookup){start, table, term, length, hash, NULL};
    __builtin_prefetch(&table->slots[lookup->hash & (table->size - 1)]);
}

/* Goes on from `*at` to the next slot that is free, or that has the same hash and length. */
static inline char *next_candidate(const term_lookup *lookup, size_t *at)
{
    for (const term_table *table = lookup->table;;) {
        const term_slot *slot = &table->slots[(*at)++ & (table->size - 1)];
        if (!slot->value || (slot->hash == lookup->hash && slot->length == lookup->length))
            return slot->value;
    }
}

static inline bool is_term_of(const term_lookup *lookup, const char *value)
{
    const char *known = value + lookup->table->value_size;
    return !simd_bits(simd_load(known, SIMD_SIZE) != lookup->start) &&
           (lookup->length <= SIMD_SIZE || memcmp(known, lookup->term, lookup->length) == 0);
}

static void *find_or_add(const term_lookup *lookup)
{
    size_t at = lookup->hash;
    for (char *value; (value = next_candidate(lookup, &at));)
        if (is_term_of(lookup, value))
            return value;
    return add(lookup->table, lookup->term, lookup->length, lookup->hash);
}

void term_lookups_finish(term_lookup *lookups, size_t count)
{
    FOR_EACH_IN (term_lookup, each, lookups, count) {
        char *value = each->value = next_candidate(each, &(size_t){each->hash});
        if (value) {
            __builtin_prefetch(value);
            __builtin_prefetch(value + each->table->value_size + SIMD_SIZE - 1);
        }
    }
    FOR_EACH_IN (term_lookup, each, lookups, count)
        if (!each->value || !is_term_of(each, each->value))
            each->value = find_or_add(each);
}

void *term_table_find(term_table *table, const char *term, size_t length)
{
    term_lookup lookup;
    term_lookup_begin(&lookup, table, term, length, term + length);
    return find_or_add(&lookup);
}

const char *term_table_term(const term_table *table, const void *value)
{
    return (const char *)value + table->value_size;
}

size_t term_table_memory(const term_table *table)
{
    return arena_size(table->arena) + table->size * sizeof(term_slot);
}

GPtrArray *term_table_values(const term_table *table)
{
    GPtrArray *values = g_ptr_array_sized_new(table->count);
    FOR_EACH_IN (const term_slot, each, table->slots, table->size)
        if (each->value)
            g_ptr_array_add(values, each->value);
    return values;
}

/* The terms lie all over memory, so their first bytes are copied to where they are compared. */
typedef struct {
    guint64 start;
    char *term;
} sorted_term;

static int by_term(const void *a, const void *b)
{
    const sorted_term *one = a;
    const sorted_term *other = b;
    return one->start == other->start  ? strcmp(one->term, other->term)
           : one->start < other->start ? -1
                                       : 1;
}

GPtrArray *term_table_sorted(const term_table *table, term_filter_fn *is_wanted)
{
    size_t count = 0;
    g_autofree sorted_term *all = g_new(sorted_term, table->count + 1);
    FOR_EACH_IN (const term_slot, each, table->slots, table->size) {
        if (!each->value || !is_wanted(each->value))
            continue;
        char *term = each->value + table->value_size;
        guint64 start;
        memcpy(&start, term, sizeof start);
        all[count++] = (sorted_term){GUINT64_FROM_BE(start), term};
    }
    qsort(all, count, sizeof *all, by_term);
    GPtrArray *values = g_ptr_array_sized_new(count);
    FOR_EACH_IN (const sorted_term, each, all, count)
        g_ptr_array_add(values, each->term - table->value_size);
    return values;
}
