/* The headers and the TimeMap of RFC 7089. Each list of copies is one address's, and not empty. */
#pragma once

#include "gateway/frontends/exchange.h"
#include "gateway/resolver/kept_copies.h"

/* Reads a date such as "Thu, 31 Dec 2026 12:00:00 GMT". */
bool memento_read_date(const char *text, gint64 *date);

/* Adds the Link header, with the original, the TimeGate, the TimeMap and the copies next to that.
 */
void memento_add_links(exchange *exchange, kept_list copies, const kept_copy *chosen);

/* Adds Memento-Datetime, which says that the reply is that copy. */
void memento_add_date(exchange *exchange, const kept_copy *copy);

/* Writes the TimeMap, and begins the message. */
void memento_write_timemap(exchange *exchange, kept_list copies);
