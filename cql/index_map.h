/* A source's own Bib-1 attributes or CQL names for some indexes, in place of the defaults. */
#pragma once

#include "cql/tree.h"

typedef struct {
    int type;
    const char *value; /* a number, or a name such as Zebra's */
} bib1_attribute;

typedef struct cql_index_map {
    const char *name;
    const bib1_attribute *attributes;
    size_t count;
    const char *renamed; /* with neither this nor attributes, the source lacks the index */
    const struct cql_index_map *next;
} cql_index_map;

/* Adds an entry to the list at `*map`. `attributes` is like "1=1004 4=6", or "none". */
bool cql_index_map_add(const cql_index_map **map, arena *arena, const char *index,
                       const char *attributes, GError **error);

/* The same for an SRU server. `renamed` is like "alma.title", or "none". */
bool cql_index_map_rename(const cql_index_map **map, arena *arena, const char *index,
                          const char *renamed, GError **error);

/* The entry for a known index's name, or for an unknown one's resolved name; or NULL. */
const cql_index_map *cql_index_map_find(const cql_index_map *map, const char *name);
