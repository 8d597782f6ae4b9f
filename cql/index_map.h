/* An index map is a source's `indexes` setting: a list of the Bib-1 attributes or CQL names that
 * the source needs for some indexes, in place of the defaults. */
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
    /* if this is NULL and there are no attributes, the source lacks the index */
    const char *renamed;
    const struct cql_index_map *next;
} cql_index_map;

/* Maps an index for a Z39.50 target. `attributes` is such as "1=1004 4=6", or "none". */
bool cql_index_map_set_attributes(const cql_index_map **map, arena *arena, const char *index,
                                  const char *attributes, GError **error);

/* Maps an index for an SRU server. `renamed` is such as "alma.title", or "none". */
bool cql_index_map_rename(const cql_index_map **map, arena *arena, const char *index,
                          const char *renamed, GError **error);

/* Maps an index for Solr. `fields`, which becomes its `renamed`, is such as "title^3 title_alt", or
 * "none". */
bool cql_index_map_set_fields(const cql_index_map **map, arena *arena, const char *index,
                              const char *fields, GError **error);

/* Gives a map with the mappings of both, in which those of `first` count. */
const cql_index_map *cql_index_map_join(arena *arena, const cql_index_map *first,
                                        const cql_index_map *second);

/* Returns the mapping for an index, or NULL. `name` is the standard name of an index that srugate
 * knows, and otherwise the `resolved` name from the query. A name such as bib1-16 also finds the
 * mapping of callNumber: see bib1_local_index(). */
const cql_index_map *cql_index_map_find(const cql_index_map *map, const char *name);
