/* Reads a Z39.50 Scan request, and writes its response. */
#pragma once

#include "cql/from_rpn.h"
#include "gateway/frontends/z3950/diagnostics.h"

/* Sets the request's `query`, `start` and `count` for searcher_scan(). Returns the query, which the
 * caller unrefs; or NULL and a diagnostic. */
cql_query *z_read_scan(const Z_ScanRequest *asked, const rpn_reader *reader,
                       search_request *request, diag **problem);

/* Fills in all of the response but its referenceId, from a page that may have problems. `count` is
 * the request's. Terms that do not fit into a message of `message_size` bytes are left off. */
void z_write_scan(const z_writer *writer, const result_page *page, size_t count,
                  size_t message_size, Z_ScanResponse *response);

/* Does the same for a request that is refused. */
void z_write_scan_failure(const z_writer *writer, const diag *problem, Z_ScanResponse *response);
