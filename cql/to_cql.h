/* Writes a parsed query, or a single clause, as CQL. */
#pragma once

#include "cql/tree.h"

/* Returns strict CQL, in a normal spelling, that parses to the same tree. The caller frees it. */
char *cql_to_cql(const cql_query *query);

/* Appends a name or term as the tree holds it, in quotes if it needs them. */
void cql_write_text(GString *out, const char *text);

/* Appends a relation, and leaves a symbol such as <= without quotes. */
void cql_write_relation(GString *out, const char *relation);

/* Appends text for use between quotes, with its masks, anchors, quotes and backslashes escaped. */
void cql_write_literal(GString *out, const char *text);

/* Appends a word or phrase for use between quotes, with its masks and anchors. */
void cql_write_word(GString *out, const cql_word *word);

/* Gives a clause like the model, whose term is that one word or phrase. */
cql_node *cql_clause_with_word(arena *arena, const cql_node *model, const cql_word *word);

/* Makes a clause on one of srugate's own indexes, whose term is that one word or phrase. */
cql_node *cql_simple_clause(arena *arena, const char *index, const char *relation,
                            const char *text);

/* Returns a clause such as dc.title = "term", in which every character of the term is literal. */
const char *cql_clause(arena *arena, const char *index, const char *term);
const char *cql_clause_with_relation(arena *arena, const char *index, const char *relation,
                                     const char *term);

/* Returns the query that made the result set that `clause` names, or NULL and a diagnostic. */
typedef const char *cql_set_fn(void *context, const cql_node *clause, diag **problem);

/* Works like cql_to_cql(), but leaves out the sort keys, and replaces each result set with the
 * query that `find` returns for it. Returns NULL and a diagnostic if `find` fails, or if a
 * replacement makes the text longer than `max_length`. */
char *cql_expand_result_sets(const cql_query *query, cql_set_fn *find, void *context,
                             size_t max_length, diag **problem);
