/* Ends a load that is to make the store equal to its files, unless that looks like a mistake. */
#pragma once

#include "ingest/load.h"
#include "store/loading.h"

/* Deletes the records that the files have not had, and counts them. It fails, so that nothing is
 * committed, if a file could not be read. Unless `accepts_loss`, it also fails if a file was empty
 * or damaged, or if the files have far fewer records than the store. */
bool replacement_finish(store_loader *loader, bool accepts_loss, load_counts *counts,
                        GError **error);
