/* Converts the masks within a Z39.50 client's term, which its truncation attribute defines, to
 * CQL's. */
#pragma once

#include "cql/bib1_attributes.h"

/* Appends the term as it would stand between quotes in CQL. Truncation at its ends is left to the
 * caller. It gives false and a diagnostic for masks that CQL does not have. */
bool bib1_write_masks(GString *out, const bib1_attributes *attributes, const char *term,
                      diag **problem);
