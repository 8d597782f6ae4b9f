/* SRU by GET and form POST, and SRW by SOAP, at one address. */
#pragma once

#include "gateway/frontends/exchange.h"

void sru_serve(exchange *exchange);

/* The authentication token that the request brings; or NULL. */
const char *sru_find_token(exchange *exchange);
