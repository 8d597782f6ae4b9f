/* SRU by GET and form POST, and SRW by SOAP, at one address. */
#pragma once

#include "gateway/protocol/exchange.h"

void sru_serve(exchange *exchange);
