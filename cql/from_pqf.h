/* Reads a query in PQF, which YAZ's clients send unless they are told to send CQL. It means what it
 * would over Z39.50: see from_rpn.h. */
#pragma once

#include "cql/parser.h"

/* Returns the equivalent CQL query, or NULL and a diagnostic if CQL cannot express it. */
cql_query *cql_from_pqf(const char *pqf, const cql_options *options, diag **problem);

/* Does the same for the term at which a scan starts. */
cql_query *cql_from_pqf_scan(const char *pqf, const cql_options *options, diag **problem);
