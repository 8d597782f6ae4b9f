/* Splits CQL into tokens. Reading a token changes no state, so the parser can look ahead freely. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_STRING, /* its text includes the quotes */
    TOKEN_UNCLOSED_STRING,
    TOKEN_COMPARISON,
    TOKEN_SLASH,
    TOKEN_OPEN,
    TOKEN_CLOSE,
} cql_token_kind;

typedef struct {
    cql_token_kind kind;
    const char *start;
    const char *end;
} cql_token;

/* Returns the first token in `text`, which must be valid UTF-8. When `lenient`, a string may hold a
 * pair of unescaped quotes, as in "The "best" book". */
cql_token cql_token_read(const char *text, bool lenient);

/* Extends a word that runs straight into a slash, such as a DOI, a URL or AC/DC, up to the next
 * space, quote or unmatched parenthesis. Any other token is returned as it is. */
cql_token cql_token_extend_over_slash(cql_token token);

/* Whether the token is, ignoring case, one of the space-separated `words`, and unquoted. */
bool cql_token_is(cql_token token, const char *words);

#define CQL_BOOLEANS "and or not prox"
#define CQL_KEYWORDS CQL_BOOLEANS " sortby"
