/* Reads the keys of a Z39.50 Sort request. */
#pragma once

#include "cql/from_rpn.h"
#include "records/sorting.h"

/* Fills `order`, or returns false and a diagnostic. `reader` decodes a key's missing value. The
 * order must be used with a query that has no sort keys of its own. */
bool z_read_sort_keys(const Z_SortKeySpecList *keys, const rpn_reader *reader, sort_order *order,
                      diag **problem);
