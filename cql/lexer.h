/* CQL's tokens. Reading one changes nothing, so the parser looks ahead by reading on. */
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

/* The first token in `text`, which is valid UTF-8. When `lenient`, a string may hold a pair of
 * unescaped quotes, as in "The "best" book". */
cql_token cql_token_read(const char *text, bool lenient);

/* A word that runs straight into a slash (a DOI, a URL, AC/DC), extended to the next space or
 * unmatched parenthesis. Any other token is returned as it is. */
cql_token cql_token_stretch(cql_token token);

/* Whether the token is, ignoring case, one of the space-separated `words`, and unquoted. */
bool cql_token_is(cql_token token, const char *words);

#define CQL_BOOLEANS "and or not prox"
#define CQL_KEYWORDS CQL_BOOLEANS " sortby"
