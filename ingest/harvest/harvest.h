/* Brings a store up to date with one origin. It blocks, and may run on any thread. Each page is
 * committed together with the position reached, so a harvest that is killed goes on from there. */
#pragma once

#include "ingest/harvest/request.h"

/* Returns a summary of what it has done, which the caller frees; or NULL. Records that cannot be
 * read are logged and skipped. A failure is also noted in the store. Its code is ERROR_LOCKED if
 * another process is harvesting the origin, and ERROR_UNUSUAL_LOSS if the only fault is that so
 * many records were absent that they have been kept. */
char *harvest_run(const harvest_request *request, GError **error);
