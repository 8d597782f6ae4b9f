/* Leftovers are the records that a store holds from harvests that are no longer in the config. */
#pragma once

#include "ingest/harvest/request.h"

/* Logs their number for each such harvest, and how to delete them. If the request accepts losses,
 * it deletes those that were logged before. Call it after all of the store's harvests, since any of
 * them may take the records over. The request needs no `settings`. */
bool leftovers_review(const harvest_request *request, GError **error);
