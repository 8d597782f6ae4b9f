/* The records that a store holds from places that are no longer in the config. */
#pragma once

#include "ingest/harvest/harvest.h"

/* Logs their number for each such place, and how to delete them. If the order accepts losses, it
 * deletes those that were logged before. Call it after all of the store's harvests, since any of
 * them may take the records over. The order needs no `settings`. */
bool leftovers_review(const harvest_order *order, GError **error);
