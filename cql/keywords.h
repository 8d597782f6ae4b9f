/* What a query looks for, as far as that bears on which of its hits are best. */
#pragma once

#include "cql/tree.h"

typedef struct {
    const char *text; /* folded, up to any mask */
    bool is_prefix;
    cql_fields fields; /* where the query looks for it */
} keyword;

enum { MAX_KEYWORDS = 64 };

typedef struct {
    keyword words[MAX_KEYWORDS]; /* in the query's order */
    size_t count;
    /* Each is a term that could be a whole title: folded, with a space before each word. */
    GPtrArray *titles;
    GPtrArray *identifiers; /* folded likewise, in each of their spellings */
    arena *arena;
} keywords;

/* What follows "not" is left out. They do not point into the query. */
keywords *keywords_of(const cql_query *query);
void keywords_free(keywords *keywords);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(keywords, keywords_free)
