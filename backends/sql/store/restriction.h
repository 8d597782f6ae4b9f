/* A store remembers who could use it when it was harvested, so that removing a line from the config
 * does not open it. Each harvest keeps its own `allowed`, in the form that settings.h describes. */
#pragma once

#include "backends/settings.h"
#include "backends/sql/store/harvests.h"

/* Saves what the config says in the state. Where that is nothing, an earlier restriction stays. */
void restriction_remember(harvest_state *state, const source_settings *store, bool has_credentials);

/* The groups that the harvest's records are for, where the config no longer says so itself; or
 * NULL. It is the state's own `key` if they must be restricted and the groups are not known. */
const char *restriction_of(const harvest_state *state, const source_settings *store);

/* Fails if the store has a restriction that the gateway does not enforce. That happens when it
 * could not be read with the config, or another has taken its place since. */
bool restriction_check(db *db, const source_settings *store, GError **error);
