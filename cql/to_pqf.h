/* Translates a query to PQF for a Z39.50 target, with the Bib-1 attribute combinations of the Bath
 * profile. */
#pragma once

#include "cql/index_map.h"

/* The kinds of truncation, in the order of CQL_TRUNCATIONS. */
enum { PQF_RIGHT = 1, PQF_LEFT = 2, PQF_BOTH = 4, PQF_MASKS = 8 };

/* How a target departs from the Bath profile. All zeros means that it follows the profile. */
typedef struct {
    unsigned lacking;      /* a bit for each kind of truncation that it lacks */
    bool is_minimal;       /* attributes that only state the usual case are left out */
    bool marks_phrases;    /* it inflects words, so a phrase of one word is sent as a phrase */
    bool lacks_other_uses; /* it may misread a use attribute that its index map does not have */
    bool has_text_years;   /* it compares years as text, so that 19uu is after 1950 */
} pqf_profile;

/* `map` may be NULL. Returns the query, which the caller frees, or NULL and a diagnostic.
 * Sort keys are not part of a PQF query, and are left to the caller. */
char *cql_to_pqf(const cql_query *query, const cql_index_map *map, pqf_profile profile,
                 diag **problem);

/* Works like cql_to_pqf() for a scan clause, and returns its attributes and its term. */
char *cql_to_pqf_scan(const cql_query *query, const cql_index_map *map, pqf_profile profile,
                      diag **problem);

/* Appends a term in quotes, with the escapes that PQF needs. */
void pqf_append_quoted(GString *out, const char *term);
