/* Looking through a whole store for damage. */
#pragma once

#include "db/db.h"

typedef struct {
    gint64 records;
    bool lacks_checksums; /* it is in SQLite, and its pages have none */
} store_summary;

/* Damage has the code ERROR_DAMAGED. An SQLite store is checked in a temporary copy, so that loads
 * need not wait for it. */
bool store_verify(db_address address, db_limit to_connect, store_summary *summary, GError **error);

/* For an SQLite store: does the same, and then saves what it has checked in a new file, with
 * checksums and with the store's permissions. It leaves no file if it fails. */
bool store_back_up(const char *url, const char *path, store_summary *summary, GError **error);
