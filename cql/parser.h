/* The parser for CQL 1.1 and 1.2. It reads all of the grammar; what a source can do with the
 * result is for the translators to say. */
#pragma once

#include "cql/tree.h"

typedef struct {
    bool strict; /* the grammar alone, and no index aliases */
    size_t max_length;
    size_t max_clauses;
    size_t max_nesting;
} cql_options;

/* Returns the query, or NULL and a diagnostic that gives the position. */
cql_query *cql_parse(const char *text, const cql_options *options, diag **problem);

/* The same for what cql_to_cql() has written: by the grammar alone, in which no clause can pass for
 * a row of words, but with any aliases. Its length has been checked as it was typed. */
cql_query *cql_parse_again(const char *text, const cql_options *options, diag **problem);

/* The checks that cql_parse() makes before it reads anything: length and legal characters. */
bool cql_check_text(const char *text, const cql_options *options, diag **problem);
