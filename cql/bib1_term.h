/* Says in CQL what one term of a Z39.50 query asks for. docs/z3950-queries.md has the rules. */
#pragma once

#include "cql/bib1_attributes.h"

/* Returns a clause, or several in parentheses; or NULL and a diagnostic. `term` is legal UTF-8.
 * `in_prox` is for an operand of a proximity operator. */
const char *bib1_term_to_cql(arena *arena, const bib1_attributes *attributes, const char *term,
                             bool in_prox, diag **problem);

/* Does the same for the term at which a scan starts. */
const char *bib1_term_to_scan_clause(arena *arena, const bib1_attributes *attributes,
                                     const char *term, diag **problem);
