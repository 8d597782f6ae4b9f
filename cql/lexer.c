#include "cql/lexer.h"

#include "base/text/text.h"

#include <string.h>

/* Unicode spaces count, since Chinese keyboards type U+3000. */
static bool at_space(const char *text)
{
    return g_unichar_isspace(g_utf8_get_char(text));
}

static bool opens_inner_quote(const char *quote)
{
    bool after_gap = quote[-1] == ' ' || quote[-1] == '(' || quote[-1] == '"';
    if (!after_gap || !quote[1] || at_space(quote + 1) || strchr("\"()/=<>", quote[1]))
        return false;
    /* A quote before a keyword closes the string, because the grammar reads "a "and"b" as two
     * terms. */
    return !cql_token_is(cql_token_read(quote + 1, false), CQL_KEYWORDS);
}

/* Returns the quote that closes a string whose content starts at `text`, or NULL. */
static const char *closing_quote(const char *text, bool with_inner_pairs)
{
    for (bool inner = false; *text; text++) {
        if (*text == '\\' && text[1])
            text++;
        else if (*text == '"' && inner)
            inner = false;
        else if (*text == '"' && with_inner_pairs && opens_inner_quote(text))
            inner = true;
        else if (*text == '"')
            return text;
    }
    return NULL;
}

static cql_token read_string(const char *text, bool lenient)
{
    const char *quote = lenient ? closing_quote(text + 1, true) : NULL;
    if (!quote)
        quote = closing_quote(text + 1, false);
    if (!quote)
        return (cql_token){TOKEN_UNCLOSED_STRING, text, text + strlen(text)};
    return (cql_token){TOKEN_STRING, text, quote + 1};
}

static cql_token read_comparison(const char *text)
{
    bool two = text[1] == '=' || (text[0] == '<' && text[1] == '>');
    return (cql_token){TOKEN_COMPARISON, text, text + 1 + two};
}

cql_token cql_token_read(const char *text, bool lenient)
{
    while (at_space(text))
        text = g_utf8_next_char(text);

    switch (*text) {
    case '\0':
        return (cql_token){TOKEN_END, text, text};
    case '(':
        return (cql_token){TOKEN_OPEN, text, text + 1};
    case ')':
        return (cql_token){TOKEN_CLOSE, text, text + 1};
    case '/':
        return (cql_token){TOKEN_SLASH, text, text + 1};
    case '"':
        return read_string(text, lenient);
    case '=':
    case '<':
    case '>':
        return read_comparison(text);
    default:
        break;
    }
    const char *end = text;
    while (*end && !at_space(end) && !strchr("()/\"=<>", *end))
        end = g_utf8_next_char(end);
    return (cql_token){TOKEN_WORD, text, end};
}

cql_token cql_token_extend_over_slash(cql_token token)
{
    if (token.kind != TOKEN_WORD || *token.end != '/')
        return token;
    for (int open = 0; *token.end && !at_space(token.end) && *token.end != '"';
         token.end = g_utf8_next_char(token.end)) {
        open += (*token.end == '(') - (*token.end == ')');
        if (open < 0)
            break;
    }
    return token;
}

bool cql_token_is(cql_token token, const char *words)
{
    char text[sizeof "cql.encloses"] = "";
    size_t length = token.end - token.start;
    if (length >= sizeof text || (token.kind != TOKEN_WORD && token.kind != TOKEN_COMPARISON))
        return false;
    memcpy(text, token.start, length);
    return text_is_one_of(text, words);
}
