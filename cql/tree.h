/* A parsed CQL query. It keeps each name both as it was written, for printing, and as it resolves.
 * Only its reference count changes after parsing. */
#pragma once

#include "base/diag.h"
#include "cql/index.h"

/* The name of an index, relation or modifier. */
typedef struct {
    const char *written;
    /* The name in lower case, under its context set's standard prefix, such as "dc.title". A set
     * that srugate does not know gives "{uri}name". A prefix that nothing assigns stays as it
     * is. */
    const char *resolved;
    size_t position; /* of its first character in the query, from 1 */
} cql_name;

typedef struct cql_modifier {
    cql_name name;
    const char *comparison; /* NULL, like the value, if it has none */
    const char *value;
    const struct cql_modifier *next;
} cql_modifier;

typedef struct cql_prefix {
    const char *name; /* NULL for the default context set */
    const char *uri;
    const struct cql_prefix *next;
} cql_prefix;

typedef struct {
    const char *text; /* escapes removed; masks are MASK_ANY and MASK_ONE */
    bool at_start;    /* ^ anchors it to the start of a value */
    bool at_end;      /* ^ anchors it to the end of a value */
} cql_word;

typedef struct {
    const char *written; /* without its quotes, with its backslashes */
    size_t position;
    const cql_word *words;
    size_t word_count;
    diag_code fault; /* DIAG_ESCAPE or DIAG_ANCHOR_POSITION, which the grammar allows; or 0 */
} cql_term;

typedef enum { CQL_CLAUSE, CQL_AND, CQL_OR, CQL_NOT, CQL_PROX } cql_operator;

typedef struct cql_node {
    cql_operator op;
    const cql_prefix *prefixes;    /* assigned here, outermost first */
    const cql_modifier *modifiers; /* of the relation, or of the boolean */
    size_t depth;                  /* 1 for a clause */

    /* These are for a clause. In a term without an index, `written` is NULL in both names. */
    cql_name index_name;
    const cql_index *index; /* NULL if srugate does not know it; a source still may */
    cql_name relation;
    cql_term term;
    bool is_literal; /* its term is one spelling of a number or year, and is sent as it is */

    /* These are for a boolean. */
    const struct cql_node *left;
    const struct cql_node *right;
    size_t position;
} cql_node;

typedef struct cql_sort_key {
    cql_name index_name;
    const cql_modifier *modifiers;
    const struct cql_sort_key *next;
} cql_sort_key;

typedef struct cql_query {
    arena *arena;
    const cql_node *root;
    const cql_sort_key *sort_keys;
    size_t outer_prefixes;  /* how many of the root's prefixes also cover the sort keys */
    struct cql_query *base; /* a query that this one points into, and has a reference to; or NULL */
    int extra_refs;
} cql_query;

/* Makes a query of a tree, and takes over the arena. */
cql_query *cql_query_new(arena *arena, const cql_node *root);

/* Does the same with a tree that points into another query. */
cql_query *cql_query_derive(const cql_query *base, arena *arena, const cql_node *root);

/* Joins two trees. If `left` is NULL it returns `right`, so that a loop can start from NULL. */
const cql_node *cql_join(arena *arena, const cql_node *left, cql_operator op,
                         const cql_node *right);

/* Makes a clause that has no term yet, on one of srugate's own indexes. */
cql_node *cql_empty_clause(arena *arena, const char *index, const char *relation);

/* Adds a reference. Any thread may call it. */
cql_query *cql_query_ref(const cql_query *query);

void cql_query_unref(cql_query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cql_query, cql_query_unref)

/* Returns "and", "or", "not" or "prox". */
const char *cql_operator_name(cql_operator op);

/* Splits `written` into words, and reads its escapes and, if `masked`, its masks and anchors. */
cql_term cql_term_read(arena *arena, const char *written, size_t position, bool masked);
