/* /resolvers, where a reader chooses whose resolver the links lead to. A cookie remembers it. */
#pragma once

#include "gateway/frontends/exchange.h"

/* NULL if the reader has chosen none. */
const named_resolver *resolver_choice_of(const exchange *exchange);

exchange_fn resolver_choice_serve;
