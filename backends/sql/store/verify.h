/* Looking through a whole store for damage. */
#pragma once

#include "backends/sql/db/db.h"

typedef struct {
    gint64 records;
    bool lacks_checksums; /* it is in SQLite, and its pages have none */
} store_summary;

/* Damage has the code ERROR_DAMAGED. An SQLite store is checked in a temporary copy, so that loads
 * need not wait for it. */
bool store_verify(db_address address, db_limit to_connect, store_summary *summary, GError **error);
