/* PQF as a way in: YAZ's clients send it unless they are told to send CQL. */
#pragma once

#include "cql/parser.h"

/* The CQL query that asks the same, or NULL and a diagnostic for what CQL cannot say. */
cql_query *cql_from_pqf(const char *pqf, const cql_options *options, diag **problem);
