/* The facet values of a store's records, as numbers in memory, so that counting a hit takes no
 * look-up and no comparison of texts. It has only the records that it has been given. Any thread
 * may use it. */
#pragma once

#include "records/facets.h"

typedef struct facet_table facet_table;
facet_table *facet_table_new(void);
void facet_table_free(facet_table *table);

/* About how many bytes it takes. */
size_t facet_table_memory(facet_table *table);

/* Gives those of the records that it has not been given, in a new array. */
GArray *facet_table_missing(facet_table *table, const GArray *records);

/* A record's values: a line for each, with the facet's number as one digit and then the value. */
typedef struct {
    gint64 record;
    char *lines; /* facet_table_add() overwrites them. */
} facet_row;

/* Returns how many bytes the values that were new to it take. */
size_t facet_table_add(facet_table *table, const facet_row *rows, size_t count);

/* It must have been given all the records. A value is spelled as most of them spell it. */
facet_counts *facet_table_count(facet_table *table, const GArray *records, facet_selection wanted,
                                bool counts_shelf);
