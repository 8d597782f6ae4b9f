/* /status: the age and last error of each store that is harvested. It names addresses, so it is
 * only for this machine. */
#pragma once

#include "gateway/protocol/exchange.h"

exchange_fn status_serve;
