/* A tree as the CQL that another SRU server is sent. Indexes go by their standard names, or by the
 * map's. What servers read in different ways is spelt out: "all", "any" and "within" become
 * booleans, and an ISBN has both its lengths. What srugate does not know is passed on. */
#pragma once

#include "cql/index_map.h"

/* How a phrase and a whole value are asked for. Never with a bare "exact": YAZ's servers take that
 * for a word to look for, and find nothing. */
typedef enum {
    CQL_1_1,         /* = and cql.exact */
    CQL_WITHOUT_ADJ, /* = and == */
    CQL_1_2,         /* adj and == */
    CQL_EDITIONS,
} cql_edition;

/* `map` may be NULL. Returns the query, which the caller frees, or NULL and a diagnostic. Sort keys
 * are left to the caller. */
char *cql_to_remote(const cql_query *query, const cql_index_map *map, cql_edition edition,
                    diag **problem);

/* The same for a scan clause. */
char *cql_to_remote_scan(const cql_query *query, const cql_index_map *map, cql_edition edition,
                         diag **problem);
