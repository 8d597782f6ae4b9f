/* What the requests of harvests and of crawls have in common. */
#pragma once

#include "backends/harvest_settings.h"
#include "base/io/http_transfer.h"

#include <stdatomic.h>

/* A server that asks for a longer wait than this is not asked again. */
enum { LONGEST_WAIT_S = 3600 };

/* Sets up a transfer with the origin's credentials, proxy and timeout. A request is given up once
 * another thread sets `*cancelled`. */
void harvest_http_init(http_transfer *transfer, const harvest_settings *settings, size_t max_reply,
                       const atomic_bool *cancelled);

/* Gives the seconds in the last reply's Retry-After, if its status is 429 or 503; or else 0. */
gint64 harvest_http_retry_after(const http_transfer *transfer, long status);

/* Gives the seconds to wait after the first, second or later fault: 1, 2, 4 and so on. */
gint64 harvest_http_backoff(size_t faults);
