/* Any search as RSS 2.0 at /feed/NAME, and the OpenSearch description of that. */
#pragma once

#include "gateway/frontends/exchange.h"

exchange_fn feed_serve, opensearch_serve;
