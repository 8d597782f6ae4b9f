/* Reading CQL as people type it: where a row of words is just words. */
#pragma once

#include "cql/lexer.h"

/* Whether `token`, the first of a clause, is an index with a relation after it. */
bool cql_lenient_starts_clause(cql_token token);

/* Whether `token`, which follows an unquoted term, is one more word of that term. */
bool cql_lenient_continues_term(cql_token token);

/* The term that a string or a stretched word stands for, with the backslashes that the writer left
 * out. The caller frees it. */
char *cql_lenient_term(cql_token token);
