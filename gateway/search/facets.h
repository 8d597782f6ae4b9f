/* Which creators, subjects and so on are commonest among some hits. */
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
    size_t count;    /* of hits, so that a merged one counts once */
    const char *key; /* what it sorts by */
    const hit *last;
} facet_value;

typedef struct {
    GPtrArray *values[FACET_COUNT]; /* of facet_value, the commonest first */
    arena *arena;
} facets;

/* The hits may include NULL. */
facets *facets_of(const GPtrArray *hits);
void facets_free(facets *facets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(facets, facets_free)

void facet_sort_by_text(GPtrArray *values);

/* Such as "dc.creator", and "Creator". */
const char *facet_index(facet which);
const char *facet_label(facet which);

/* FACET_COUNT if the name is of no facet. */
facet facet_named(const char *name);

/* The clause that finds the hits with that value; NULL for a source. The caller frees it. */
char *facet_clause(facet which, const char *value);
