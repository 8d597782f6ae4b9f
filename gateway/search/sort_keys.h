/* The two ways in which a client asks for an order. */
#pragma once

#include "cql/tree.h"
#include "records/sorting.h"

bool sort_keys_include(const cql_index *index);

/* From a query's sortBy. */
bool sort_keys_from_query(const cql_query *query, sort_order *order, diag **problem);

/* From SRU's sortKeys parameter: "path,schema,ascending,caseSensitive,missingValue ...". */
bool sort_keys_from_parameter(const char *text, sort_order *order, diag **problem);
