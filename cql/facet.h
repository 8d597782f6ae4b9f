/* The facets, and the clause that narrows a search to one value of a facet:
 *
 *     dc.creator =/facet "Čapek, Karel"
 *
 * A store finds exactly the records that it has counted under that value. Any other source reads
 * the clause as if it had no modifier, and may find more. A catalogue may also find less, which
 * backends/catalogue/facet_samples.h makes up for. `=/facet=20` tells it that the value has been
 * counted in only 20 hits. */
#pragma once

#include "cql/tree.h"

typedef enum {
    FACET_CREATOR,
    FACET_SUBJECT,
    FACET_DATE,
    FACET_LANGUAGE,
    FACET_TYPE,
    FACET_SOURCE, /* The facets before it are elements of Dublin Core. */
    FACET_AVAILABILITY,
    FACET_COUNT,
} facet;

typedef unsigned facet_set; /* A bit for each facet. */
#define facet_bit(which) (1U << (which))
#define ALL_FACETS (facet_bit(FACET_COUNT) - 1)

/* The values of FACET_AVAILABILITY. */
#define AVAILABLE_ONLINE "online"
#define AVAILABLE_ON_SHELF "on-shelf"

/* The facet's CQL index, such as "dc.creator". */
const char *facet_index(facet which);

/* The facet's name for people, such as "Creator". */
const char *facet_label(facet which);

/* Returns FACET_COUNT if no facet has that name. */
facet facet_named(const char *name);

/* Returns NULL for FACET_SOURCE, which has no index. `sample_size` is 0 for the config's. */
const char *facet_clause(arena *arena, facet which, const char *value, size_t sample_size);

bool cql_is_facet_clause(const cql_node *node);

/* Gives the facet to one of whose values the node narrows, or FACET_COUNT. */
facet cql_facet_of(const cql_node *node);

/* Gives the number after a clause's /facet, or 0. */
size_t cql_facet_sample_size(const cql_node *clause);

/* Whether any clause of the query is on the index of FACET_AVAILABILITY, which no catalogue has. */
bool cql_asks_availability(const cql_node *node);

/* The index for what is under a heading of the subject directory. Only stores have it. */
#define HEADING_INDEX "srugate.heading"
bool cql_asks_heading(const cql_node *node);

/* Two texts are the same value if their keys are the same. */
const char *facet_key(arena *arena, facet which, const char *text);

/* The one word under which a store indexes the value with that key. It is part of the store's
 * format. */
const char *facet_token(arena *arena, facet which, const char *key);
