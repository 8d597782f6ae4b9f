/* The checks of store_verify(), for the code that copies a store. */
#pragma once

#include "store/maintenance.h"

/* Checks the tables that cannot be made again, and counts the records. */
bool verify_primary_tables(db *db, store_summary *summary, GError **error);

/* Checks the index too, as far as SQL alone can, in the transaction that is open. */
bool verify_all_tables(db *db, store_summary *summary, GError **error);

/* Verifies an SQLite store, and gives the private copy that it has checked; or NULL. */
db *verify_copy_of(const char *url, store_summary *summary, GError **error);

/* After a check has failed with ERROR_DAMAGED: finds out whether the index alone is damaged, notes
 * that in the summary, and makes the message give the right remedy. */
void verify_locate_damage(db_address address, store_summary *summary, GError **error);
