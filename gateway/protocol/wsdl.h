/* The WSDL of one database. */
#pragma once

#include "gateway/protocol/exchange.h"

void wsdl_serve(exchange *exchange, const database_settings *database);
