/* Collects the words, titles and identifiers that a query looks for, by which its hits are
 * ranked. */
#pragma once

#include "cql/tree.h"

typedef struct {
    const char *text; /* is folded, and ends before any mask */
    bool is_prefix;
    cql_fields fields; /* where the query looks for it */
} query_keyword;

enum { MAX_KEYWORDS = 64 };

typedef struct {
    query_keyword words[MAX_KEYWORDS]; /* in the query's order */
    size_t count;
    /* The terms that could be a whole title. Each is folded, with a space before each word. */
    GPtrArray *titles;
    GPtrArray *identifiers; /* every spelling of each identifier, folded like the titles */
    arena *arena;
} query_keywords;

/* Whatever follows "not" is left out. The result does not point into the query. */
query_keywords *query_keywords_of(const cql_query *query);
void query_keywords_free(query_keywords *keywords);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(query_keywords, query_keywords_free)
