/* The JSON API, under /api. docs/api.md and openapi.json describe it. */
#pragma once

#include "gateway/frontends/exchange.h"

exchange_fn api_search_serve;
exchange_fn api_record_serve;
exchange_fn api_description_serve;

/* For any other path under /api. */
exchange_fn api_serve_nothing;

bool api_has_path(const char *path);

/* The token that the request brings, or NULL. */
const char *api_find_token(exchange *exchange);

/* Finishes the message with a problem document. The caller need not be known yet. */
void api_refuse(exchange *exchange, unsigned status, const char *reason);
