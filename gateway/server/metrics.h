/* /metrics, in Prometheus's text format. */
#pragma once

#include "gateway/protocol/exchange.h"

exchange_fn metrics_serve;
