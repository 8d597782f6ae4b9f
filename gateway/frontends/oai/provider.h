/* OAI-PMH 2.0 at /oai/NAME, for each store. */
#pragma once

#include "gateway/frontends/exchange.h"

exchange_fn oai_serve;
