/* Builds Z39.50 requests and encodes them in BER. The caller unrefs each result. */
#pragma once

#include "backends/z3950/address.h"

GBytes *z_init_request(const z_address *address, size_t max_message);

/* Asks for the first `piggybacked` records to come with the reply. */
GBytes *z_search_request(const z_address *address, const char *pqf, size_t piggybacked,
                         const source_settings *settings);

GBytes *z_present_request(size_t start, size_t count, const source_settings *settings);
GBytes *z_sort_request(const sort_order *order);

/* Returns NULL if YAZ cannot parse the PQF. */
GBytes *z_scan_request(const z_address *address, const char *pqf, size_t before, size_t after);
