/* The queries by which one record's item is looked for at another source. They are not joined with
 * "or", so a source that lacks one index still answers the others. */
#pragma once

#include "records/record.h"

enum { MOST_HOLDER_QUERIES = 9 };

typedef struct {
    const char *cql;
    /* A source that does not answer it in full cannot be said to lack the item. */
    bool is_decisive;
    /* It allows for how a catalogue may have indexed the title. Stores and tables need no such. */
    bool is_for_catalogues;
} holder_query;

typedef struct {
    holder_query items[MOST_HOLDER_QUERIES]; /* in the order in which to ask them */
    size_t count;
} holder_queries;

/* `year` is the record's year or 0, and `id` is its id or NULL. The texts are in the arena. */
holder_queries holder_queries_of(arena *arena, record *wanted, int year, const char *id);
