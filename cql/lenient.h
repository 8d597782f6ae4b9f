/* The rules by which the parser reads CQL as people type it, unless it is strict. For example, `war
 * and peace today` is searched for as words, while `title any peace` is a clause. */
#pragma once

#include "cql/lexer.h"

/* Whether `token`, the first of a clause, is an index with a relation after it. */
bool cql_lenient_starts_clause(cql_token token);

/* Whether `token`, which follows an unquoted term, is one more word of that term. */
bool cql_lenient_continues_term(cql_token token);

/* Whether the token is only punctuation, such as the full stop in `Keller (1828-1909).` */
bool cql_lenient_is_punctuation(cql_token token);

/* Returns the term that a quoted string or a word stands for, with the backslashes that the user
 * left out, such as the one before a ? in a URL. The caller frees it. */
char *cql_lenient_term(cql_token token);

/* Phones type curly quotes. This returns the text with those that stand in pairs, outside any
 * straight ones, made straight. The caller frees it. */
char *cql_lenient_straighten_pairs(const char *text);

/* Returns the text with ' for each curly apostrophe, and `quote` for each curly quote. The caller
 * frees it. */
char *cql_lenient_straighten(const char *text, const char *quote);

/* An expression for a question mark after a word, and for the stars of M*A*S*H. */
#define SIGN_LIKE_MASK "[^\\\\]\\?(?![\\w?*])|\\b(\\w\\*){2,}\\w\\b"

/* Whether the masks of a term may just as well be the signs of a title, as in "Can you forgive
 * her?". */
bool cql_lenient_may_be_title(const char *term, bool is_quoted);
