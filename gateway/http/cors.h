/* Lets scripts of the origins in cors: read replies. */
#pragma once

#include "gateway/frontends/exchange.h"

/* Adds the headers to a reply, which may be that to a preflight request. */
void cors_add_headers(exchange *exchange);
