/* Which protocol answers at which path. */
#pragma once

#include "gateway/protocol/exchange.h"

/* `path` is decoded. */
void routes_dispatch(exchange *exchange, const char *path);
