/* A hash table of the terms that are waiting to be written, each with a value. A load looks up
 * every word of every record, which takes three times as long in a GHashTable. Here a term need not
 * end with a NUL, and lies beside its value. */
#pragma once

#include "base/simd.h"

typedef struct term_table term_table;

/* Values are aligned as pointers are, and each is followed by its term. */
term_table *term_table_new(size_t value_size);
void term_table_free(term_table *table);

/* Most of a look-up's time goes on waiting for memory. So several are begun and then finished
 * together, and those waits overlap. */
enum { LOOKUPS_AT_ONCE = 48 };

typedef struct {
    simd_block start;
    term_table *table;
    const char *term;
    guint32 length;
    guint32 hash;
    void *value; /* The result. It is zeroed if the term is new, and never moves. */
} term_lookup;

/* The term may be part of a text, which is read no further than `end`. It must last until the
 * look-up is finished. */
void term_lookup_begin(term_lookup *lookup, term_table *table, const char *term, size_t length,
                       const char *end);
void term_lookups_finish(term_lookup *lookups, size_t count);

/* Gives the value of one term. */
void *term_table_find(term_table *table, const char *term, size_t length);

/* Gives the term of one of the table's values, as a string. */
const char *term_table_term(const term_table *table, const void *value);

size_t term_table_memory(const term_table *table);

/* Gives the values in no order. With a function, it gives those that it wants, in the order of
 * their terms, in which a database takes them most quickly. */
GPtrArray *term_table_values(const term_table *table);
typedef bool term_filter_fn(const void *value);
GPtrArray *term_table_sorted(const term_table *table, term_filter_fn *is_wanted);
