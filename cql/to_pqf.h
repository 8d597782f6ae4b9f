/* A tree as PQF: Bib-1, with the attribute combinations of the Bath profile. */
#pragma once

#include "cql/index_map.h"

/* The kinds of truncation, in the order of their bits. */
#define PQF_TRUNCATIONS "right left both masks"
enum { PQF_RIGHT = 1, PQF_LEFT = 2, PQF_BOTH = 4, PQF_MASKS = 8 };

/* Where a target falls short of the profile. */
typedef struct {
    unsigned lacking; /* kinds of truncation */
    bool is_minimal;  /* it is sent only attributes that say something other than the usual */
} pqf_habits;

/* `map` may be NULL. Returns the query, which the caller frees, or NULL and a diagnostic.
 * Sort keys are not part of a PQF query, and are left to the caller. */
char *cql_to_pqf(const cql_query *query, const cql_index_map *map, pqf_habits habits,
                 diag **problem);

/* The same for a scan clause: its attributes and its term. */
char *cql_to_pqf_scan(const cql_query *query, const cql_index_map *map, pqf_habits habits,
                      diag **problem);
