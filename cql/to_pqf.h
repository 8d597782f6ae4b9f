/* A tree as PQF: Bib-1, with the attribute combinations of the Bath profile. */
#pragma once

#include "cql/index_map.h"

/* `map` may be NULL. Returns the query, which the caller frees, or NULL and a diagnostic.
 * Sort keys are not part of a PQF query, and are left to the caller. */
char *cql_to_pqf(const cql_query *query, const cql_index_map *map, diag **problem);

/* The same for a scan clause: its attributes and its term. */
char *cql_to_pqf_scan(const cql_query *query, const cql_index_map *map, diag **problem);
