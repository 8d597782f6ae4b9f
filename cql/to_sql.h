/* A tree as SQL over a store's tables, which backends/sql/store.c defines. */
#pragma once

#include "cql/sql_set.h"

/* The statement lists the numbers of the matching records. NULL, and a diagnostic, for what a
 * store cannot do. Sort keys are left to the caller. */
sql_statement *cql_to_sql(const cql_query *query, diag **problem);
