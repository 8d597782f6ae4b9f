/* Deletes the records that a full run has not listed. If so many are absent that a fault of the
 * origin is more likely, it keeps them until the user accepts the loss. */
#pragma once

#include "ingest/harvest/harvest_context.h"
#include "store/harvesting.h"

typedef struct {
    bool is_unusual;
    const char *refusal; /* If they are kept, this message says how to accept the loss. */
} loss_decision;

/* Call it at the end of a full run. The refusal is in the arena. */
bool loss_apply(const harvest_context *harvest, arena *arena, loss_decision *decision,
                GError **error);

/* Whether the request accepts the loss of `count` records. It covers only what the user has been
 * told of, with some leeway: after 100 were `reported`, it covers up to 110. */
bool loss_is_accepted(const harvest_request *request, gint64 count, gint64 reported);

/* Whether records have lately been deleted for being absent. */
bool loss_is_recent(const harvest_state *state);
