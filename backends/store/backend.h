/* The back end for a store, and the rule that keeps a harvested store closed.
 *
 * Removing lines from the config must not open a store to everyone. So a store without an allow: of
 * its own is closed if it holds records that were harvested:
 *
 * - from a table, or with credentials, by a harvest that is no longer in its harvest:; or
 * - while it was restricted, and the config now names no groups for it. */
#pragma once

#include "backends/source.h"

extern const backend backend_store;

/* A file of records has this back end until it has been loaded into a store in memory. */
extern const backend backend_file;

/* Gives the key of a harvest whose records close the store, in the arena; or NULL. */
bool restriction_find(struct store *store, arena *arena, const source_settings *settings,
                      const char **key, GError **error);

/* Fails if the store should be closed and is not. That happens when it could not be read together
 * with the config, or when another store has taken its place since. */
bool restriction_check(struct store *store, const source_settings *settings, GError **error);
