/* The settings of a Solr source. docs/solr.md describes each. */
#pragma once

#include "backends/source.h"

/* Which of Solr's fields hold what. A text is NULL if there is no such field. */
typedef struct {
    const char *key;
    const char *marc;
    const char *elements[DC_COUNT]; /* Each has the names of fields, with spaces between them. */
    const char *facets[FACET_SOURCE];
    const char *sorts[FILING_FIELDS];
} solr_map;

/* The config's name for each facet. Dates and languages are counted in the fields of their
 * indexes, and have NULL. */
extern const char *const solr_facet_names[FACET_SOURCE];

bool solr_map_has_elements(const solr_map *map);

typedef struct {
    source_settings common;
    solr_map map;
    const char *handler;
    const char *filter; /* A query in Solr's language that every hit must match; or NULL. */
} solr_settings;

/* The source must be one of this back end's. */
static inline const solr_settings *solr_settings_of(const source_settings *settings)
{
    return (const solr_settings *)settings;
}

/* Gives the address of something in the core or collection, such as "schema". */
const char *solr_address(arena *arena, const source_settings *settings, const char *path);

extern const backend_config solr_config;
