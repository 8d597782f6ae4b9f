/* Scanning a store's indexes. */
#pragma once

#include "backends/source.h"

#include <sqlite3.h>

typedef struct store_scan store_scan;

/* NULL, and a diagnostic, for an index that has no such list. */
store_scan *store_scan_new(const cql_query *query, diag **problem);
void store_scan_free(store_scan *scan);

/* Its SQL, for people. The caller frees it. */
char *store_scan_show(const store_scan *scan);

bool store_scan_run(const store_scan *scan, sqlite3 *db, size_t before, size_t after, batch *batch,
                    GError **error);
