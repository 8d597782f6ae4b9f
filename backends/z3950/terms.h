/* Converts a query's terms to the charset in which a target searches. */
#pragma once

#include "base/diag.h"

/* Returns a copy of the PQF with each quoted term in `charset`, or unchanged if `charset` is NULL.
 * The caller frees it. Returns NULL and a diagnostic if the charset cannot represent a term. */
char *z_encode_terms(const char *pqf, const char *charset, diag **problem);
