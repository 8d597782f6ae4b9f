/* Scanning a store's indexes. */
#pragma once

#include "backends/source.h"
#include "db/db.h"

typedef struct store_scan store_scan;

/* NULL, and a diagnostic, for an index that has no such list. */
const store_scan *store_scan_new(arena *arena, const cql_query *query, diag **problem);

/* Its SQL, for people. The caller frees it. */
char *store_scan_show(const store_scan *scan);

bool store_scan_run(const store_scan *scan, db *db, size_t before, size_t after, batch *batch,
                    GError **error);
