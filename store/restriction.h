/* Removing lines from the config must not open a harvested store. One without an allow: of its own
 * is closed if it holds records:
 *
 * - of a table, or of a place with credentials, that is no longer in its harvest:; or
 * - that were harvested while it was restricted, and the config now names no groups for it. */
#pragma once

#include "backends/settings.h"
#include "store/harvests.h"

/* Gives the key of a harvest whose records close the store, in the arena; or NULL. */
bool restriction_find(db *db, arena *arena, const source_settings *store, const char **key,
                      GError **error);

/* Fails if the store should be closed and is not. That happens when it could not be read with the
 * config, or another has taken its place since. */
bool restriction_check(db *db, const source_settings *store, GError **error);
