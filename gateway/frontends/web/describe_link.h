/* The link from a record's page to its description in the form of /describe. */
#pragma once

#include "gateway/frontends/exchange.h"

/* It is NULL unless the caller may describe, and the hit may be a description in a store that
 * describe_link_store() gives. */
const char *describe_link(const exchange *exchange, const hit *hit);

/* Gives the source of that name if the form may open its descriptions, which it may in the store of
 * `into` and in any that a site is crawled into. NULL or "" names the former. Otherwise NULL. */
const source_settings *describe_link_store(const config *settings, const char *name);
