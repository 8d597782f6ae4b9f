/* The values under which a record is counted in each facet, and the counts for many records. Stores
 * keep the values, so a change to what comes out needs a new store format. */
#pragma once

#include "cql/facet.h"
#include "records/record.h"

/* Two values are the same if their keys are. Both texts are in the record's arena. */
typedef void facet_value_fn(void *context, facet which, const char *text, const char *key);

/* Gives each of the record's values once. Only bibliographic records have any. `is_on_shelf` is
 * for the caller to say, since a record does not always have its copies. */
void record_for_each_facet_value(record *record, bool is_on_shelf, facet_value_fn *take,
                                 void *context);

/* Whether a copy is available, among the record's `holdings` or else those that the map finds. */
bool record_is_on_shelf(const record *record, const holding_rule *map);

typedef struct {
    const char *text;
    const char *key;
    const char *filed; /* The text as it is sorted. */
    size_t count;
} facet_value;

/* Gives a value's `filed`, which is the key itself or is in the arena. */
const char *facet_filed(arena *arena, facet which, const char *text, const char *key);

typedef struct {
    GPtrArray *values[FACET_COUNT]; /* Its items are facet_values. */
    GHashTable *by_key[FACET_COUNT];
    facet_set lacking; /* These have not been counted at all. */
    arena *arena;
} facet_counts;

/* Which values are wanted of each facet: the first `most`, in the order of facet_counts_sort(). */
typedef struct {
    size_t most;
    bool by_text;
} facet_selection;

/* It is counted by reference, atomically. */
facet_counts *facet_counts_new(void);
facet_counts *facet_counts_ref(const facet_counts *counts);
void facet_counts_unref(facet_counts *counts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(facet_counts, facet_counts_unref)

/* Finds the value with that key, or adds it with copies of the texts and a count of 0. */
facet_value *facet_counts_value(facet_counts *counts, facet which, const char *text,
                                const char *key);

/* About how many bytes it takes. */
size_t facet_counts_memory(const facet_counts *counts);

/* Gives each value the sum of its two counts, or else the greater of them. It is spelt as it is
 * under the greater, since Solr is sure to find only its own spelling. */
void facet_counts_merge(facet_counts *counts, const facet_counts *others, bool adds_up);

/* Puts the commonest values first, or else sorts them by their texts. */
void facet_counts_sort(facet_counts *counts, bool by_text);

/* Gives a copy with only the first `most` values of each facet. */
facet_counts *facet_counts_head(const facet_counts *counts, size_t most);
