#include "backends/sql/store/restriction.h"

#include "base/error.h"

void restriction_remember(harvest_state *state, const source_settings *store, bool has_credentials)
{
    if (*store->allowed || !state->allowed)
        state->allowed = store->allowed;
    state->has_credentials |= has_credentials;
}

const char *restriction_of(const harvest_state *state, const source_settings *store)
{
    bool is_configured = source_harvests(store, state->key);
    if (is_configured && *store->allowed)
        return NULL;
    if (state->allowed && *state->allowed)
        return g_str_equal(state->allowed, ALLOWED_TO_EVERYONE) ? NULL : state->allowed;
    /* Version 0.1.0 did not save the groups, so its mirror may be of a restricted table. */
    bool is_old_mirror = !state->allowed && g_str_has_prefix(state->key, TABLE_KEY_PREFIX);
    bool is_exposed = state->has_credentials && store->is_open_to_all;
    return !is_configured && (is_old_mirror || is_exposed) ? state->key : NULL;
}

bool restriction_check(db *db, const source_settings *store, GError **error)
{
    if (!store->enforced)
        return true;
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) states = harvest_states_read(db, scratch, error);
    for (guint i = 0; states && i < states->len; i++) {
        const char *groups = restriction_of(&g_array_index(states, harvest_state, i), store);
        if (groups && !g_strv_contains(store->enforced, groups))
            return error_fail(error,
                              "the store has restricted records that it did not show when the "
                              "config was read; reload the config, or give the source an allow:");
    }
    return states;
}
