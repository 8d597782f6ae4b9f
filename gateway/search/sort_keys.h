/* Reads the order that a client asks for, from a query's sortBy or from SRU's sortKeys parameter.
 * The keys are added to `order`. A key that cannot be honoured gives false and a diagnostic. */
#pragma once

#include "cql/tree.h"
#include "records/sorting.h"

/* Whether records can be sorted by that index. `index` may be NULL. */
bool sort_keys_include(const cql_index *index);

/* Adds an ascending key, and returns it. `written` is the client's name for the index. */
sort_key *sort_keys_add(sort_order *order, const char *index_name, const char *written,
                        diag **problem);

/* Has a record that lacks the key's value sorted as if it had this one. */
bool sort_key_set_missing_value(sort_key *key, const char *value, diag **problem);

bool sort_keys_from_query(const cql_query *query, sort_order *order, diag **problem);

/* The text is a list of "path,schema,ascending,caseSensitive,missingValue", separated by spaces. */
bool sort_keys_from_parameter(const char *text, sort_order *order, diag **problem);
