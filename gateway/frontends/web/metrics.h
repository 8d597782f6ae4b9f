/* /metrics, in Prometheus's text format. */
#pragma once

#include "gateway/frontends/exchange.h"

exchange_fn metrics_serve;
