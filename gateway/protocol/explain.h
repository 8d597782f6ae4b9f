/* The explainResponse: a ZeeRex record of what one database can do. */
#pragma once

#include "gateway/protocol/exchange.h"
#include "gateway/protocol/sru_request.h"

void explain_write(const exchange *exchange, const sru_request *request,
                   const database_settings *database, xml_writer *xml);
