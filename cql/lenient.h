/* The rules by which the parser reads CQL as people type it, unless it is strict. For example, `war
 * and peace today` is searched for as words, while `title any peace` is a clause. */
#pragma once

#include "cql/lexer.h"

/* Whether `token`, the first of a clause, is an index with a relation after it. */
bool cql_lenient_starts_clause(cql_token token);

/* Whether `token`, which follows an unquoted term, is one more word of that term. */
bool cql_lenient_continues_term(cql_token token);

/* Returns the term that a quoted string or a word stands for, with the backslashes that the user
 * left out, such as the one before a ? in a URL. The caller frees it. */
char *cql_lenient_term(cql_token token);
