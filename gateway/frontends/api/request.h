/* What the API's paths have in common, in reading a request and in answering it. */
#pragma once

#include "gateway/frontends/exchange.h"

#include <jansson.h>

#define JSON_TYPE "application/json"
#define SEARCH_PATH "/api/search"

/* Returns false and a diagnostic if `is_known` lacks a parameter's name, since a mistyped filter
 * must not be dropped. Names that begin with x- or _ are left to the client. */
bool api_check_names(const parameters *given, bool (*is_known)(const char *name), diag **problem);

/* Adds the caller's token to a reply's members, if it has one. */
void api_add_token(const exchange *exchange, json_t *members);

/* Adds the document to the reply, and takes it over. */
void api_write_document(exchange *exchange, json_t *document);
