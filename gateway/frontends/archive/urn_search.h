/* Looks in the caller's stores for a record that has a URN. */
#pragma once

#include "gateway/frontends/exchange.h"
#include "records/dc/web_original.h"

/* `original` is NULL if no record has it, and otherwise lasts as long as the exchange. `has_failed`
 * says that some store did not answer. */
typedef void urn_found_fn(void *context, const web_original *original, bool has_failed);

/* Calls `done`, at once or later, unless the client leaves. */
void urn_search_begin(exchange *exchange, const char *urn, urn_found_fn *done, void *context);
