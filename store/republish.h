/* Making a restore look like any other change to those who harvest the store.
 *
 * Say that Monday's backup is restored on Wednesday, and that on Tuesday a harvester saw record 1
 * changed and record 9 added. Record 1 then gets a new change number, and record 9 a notice of its
 * deletion, so that the next harvest undoes both. All other items keep their datestamps.
 *
 * The work is done in the private copy of the backup, which is in SQLite and of the current format.
 */
#pragma once

#include "store/maintenance.h"

/* Copies what is needed of the store that is to be replaced. */
bool republish_read_present(db *copy, db *present, GError **error);

/* Gives the change numbers after `*last_change` to the items that differ from those of that store,
 * and to notices for those that only it had. What it knew to be restricted stays so. The change
 * numbers of two different stores have nothing in common, so then all items differ. */
bool republish_differences(db *copy, bool is_same_store, gint64 *last_change,
                           store_restore_counts *counts, GError **error);
