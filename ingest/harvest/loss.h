/* Deleting the records that a full harvest did not bring, unless so many are absent that the origin
 * is more likely to be at fault. */
#pragma once

#include "ingest/harvest/intake.h"

typedef struct {
    bool is_unusual;
    const char *refusal; /* if the records are kept: how to accept the loss, in the arena */
} loss_verdict;

bool loss_apply(const intake *intake, arena *arena, loss_verdict *verdict, GError **error);

/* Whether the order covers the loss of `count` records, after a message has told of `reported`. */
bool loss_is_accepted(const harvest_order *order, gint64 count, gint64 reported);

/* Whether records have lately been deleted for being absent. */
bool loss_is_recent(const harvest_state *state);
