/* Deleting the records that a full harvest did not bring, unless so many are absent that the origin
 * is more likely to be at fault. */
#pragma once

#include "gateway/ingest/harvest/intake.h"

/* Sets `*refusal`, in the arena, if it has kept them; that says how to accept the loss. */
bool loss_apply(const intake *intake, arena *arena, const char **refusal, GError **error);
