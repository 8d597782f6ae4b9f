/* A tree as CQL again. */
#pragma once

#include "cql/tree.h"

/* Strict CQL, in one spelling, that parses to the same tree. The caller frees it. */
char *cql_to_cql(const cql_query *query);

/* These append a name or term as the tree holds it, in quotes if it needs them. */
void cql_write_text(GString *out, const char *text);
void cql_write_relation(GString *out, const char *relation);

/* Appends text, for between quotes, so that none of it is a mask, an anchor or the end. */
void cql_write_literal(GString *out, const char *text);

/* Such as dc.title = "term", in which every character of the term is plain text. */
const char *cql_clause(arena *arena, const char *index, const char *term);
const char *cql_clause_with(arena *arena, const char *index, const char *relation,
                            const char *term);

/* The query that made the result set that `clause` names; or NULL and a diagnostic. */
typedef const char *cql_set_fn(void *context, const cql_node *clause, diag **problem);

/* The same without sort keys, and with each result set replaced by its query. NULL if `find` fails,
 * or the text would be longer than `max_length` for it. */
char *cql_to_cql_unsorted(const cql_query *query, cql_set_fn *find, void *context,
                          size_t max_length, diag **problem);
