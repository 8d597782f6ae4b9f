/* A tree as CQL again. */
#pragma once

#include "cql/tree.h"

/* Strict CQL, in one spelling, that parses to the same tree. The caller frees it. */
char *cql_to_cql(const cql_query *query);
