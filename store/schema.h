/* A store's tables, and the migrations that bring a store to the current format. */
#pragma once

#include "store/store.h"

/* An SQLite store has this in its file's header, where it reads "SRUG". */
enum { STORE_APPLICATION_ID = 0x53525547 };

/* The size of an SQLite store's pages, in bytes. */
#define STORE_PAGE_SIZE 16384

/* Whether that is the number of the current format or of one that can be migrated to it. */
bool schema_knows_format(gint64 format);

/* Works like schema_knows_format(), and explains a refusal. */
bool schema_require_known(gint64 format, GError **error);

/* Creates the store, or brings it to the current format, in a transaction that writes. A store of a
 * later format is refused, and left alone. A migration drops the index, and the caller must rebuild
 * it. */
bool schema_migrate(store *store, bool *has_migrated, GError **error);

/* Works like store_check_format(), but accepts an earlier format too. */
bool schema_check_known(store *store, GError **error);

/* Leaves the tables of the index empty, and creates them if need be. */
bool schema_recreate_index(store *store, GError **error);
