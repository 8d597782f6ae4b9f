/* A query's terms in the charset that a target searches in. */
#pragma once

#include "base/diag.h"

/* The same PQF with each quoted term in `charset`, or as it is if that is NULL. A term that the
 * charset cannot hold gives a diagnostic. The caller frees the result. */
char *z_encode_terms(const char *pqf, const char *charset, diag **problem);
