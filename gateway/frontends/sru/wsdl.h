/* Serves the WSDL of one database. */
#pragma once

#include "gateway/frontends/exchange.h"

void wsdl_serve(exchange *exchange, const database_settings *database);
