/* /archive: the kept copies of crawled sites, by Memento (RFC 7089). docs/kept-copies.md lists the
 * addresses. */
#pragma once

#include "gateway/frontends/exchange.h"

exchange_fn archive_serve;
