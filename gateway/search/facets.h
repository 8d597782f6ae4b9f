/* Counts which creators, subjects, years and so on are commonest among some hits. */
#pragma once

#include "gateway/search/hit.h"

typedef enum {
    FACET_CREATOR,
    FACET_SUBJECT,
    FACET_DATE,
    FACET_LANGUAGE,
    FACET_TYPE,
    FACET_SOURCE,
    FACET_COUNT,
} facet;

typedef struct {
    const char *text;
    size_t count;    /* of hits; a merged hit counts once */
    const char *key; /* the text as it is compared and sorted */
    const hit *last_counted;
} facet_value;

typedef struct {
    GPtrArray *values[FACET_COUNT]; /* of facet_value, the commonest first */
    arena *arena;
} facets;

/* The array may hold NULL, which is skipped. */
facets *facets_of(const GPtrArray *hits);
void facets_free(facets *facets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(facets, facets_free)

void facet_sort_by_text(GPtrArray *values);

/* The facet's CQL index, such as "dc.creator". */
const char *facet_index(facet which);

/* The facet's name for people, such as "Creator". */
const char *facet_label(facet which);

/* Returns FACET_COUNT if no facet has that name. */
facet facet_named(const char *name);

/* Returns the CQL clause that finds the hits with that value, which the caller frees. Returns NULL
 * for FACET_SOURCE, which has no index. */
char *facet_clause(facet which, const char *value);
