/* A snippet is the passage of a document's text that best shows why it is a hit. It is clean text
 * on one line, but for a SNIPPET_MARK before and after each run of the query's words. */
#pragma once

#include "cql/keywords.h"

#include <jansson.h>

/* Clean text cannot hold it. */
#define SNIPPET_MARK "\x01"

/* Gives the first place from `at` on where clean text can be divided without dividing a word. */
const char *text_next_break(const char *at);

/* Looks in the part of `text` from `start` to `end`, which are such places and should be a few
 * kilobytes apart. It gives "" if that has no keyword. The caller frees the result. */
char *snippet_of(const query_keywords *wanted, const char *text, size_t start, size_t end);

/* Gives an array of objects, each with a `text` and a `match`; or NULL for "". */
json_t *snippet_as_json(const char *snippet);
