/* The parser for CQL 1.1 and 1.2. It accepts the whole grammar. Whether a source can run the query
 * is decided when the query is translated for that source. */
#pragma once

#include "cql/tree.h"

typedef struct {
    bool strict; /* accept only the grammar, and no index aliases */
    size_t max_length;
    size_t max_clauses;
    size_t max_nesting;
} cql_options;

/* Returns the query, or NULL and a diagnostic that gives the position. */
cql_query *cql_parse(const char *text, const cql_options *options, diag **problem);

/* Parses text that cql_to_cql() has written. It keeps to the grammar, so that no clause is taken
 * for plain words, but accepts index aliases if `options` does. It does not check the length, which
 * was checked as the user typed it. */
cql_query *cql_parse_again(const char *text, const cql_options *options, diag **problem);

/* Checks the text's length and characters, as cql_parse() does before it parses. */
bool cql_check_text(const char *text, const cql_options *options, diag **problem);
