#include "store/restriction.h"

#include "base/error.h"

static bool needs_own_allow(const harvest_state *state, const source_settings *store)
{
    bool may_be_private = state->has_credentials || g_str_has_prefix(state->key, TABLE_KEY_PREFIX);
    return (may_be_private && !source_harvests(store, state->key)) ||
           (state->was_restricted && !store->has_groups);
}

bool restriction_find(db *db, arena *arena, const source_settings *store, const char **key,
                      GError **error)
{
    *key = NULL;
    g_autoptr(GArray) states = harvest_states_read(db, arena, error);
    for (guint i = 0; states && i < states->len && !*key; i++) {
        const harvest_state *each = &g_array_index(states, harvest_state, i);
        bool closes = needs_own_allow(each, store);
        if (closes && !harvest_has_records(db, each, &closes, error))
            return false;
        *key = closes ? each->key : NULL;
    }
    return states;
}

bool restriction_check(db *db, const source_settings *store, GError **error)
{
    if (!store->checks_restriction)
        return true;
    g_autoptr(arena) scratch = arena_new();
    const char *key;
    return restriction_find(db, scratch, store, &key, error) &&
           (!key ||
            error_fail(error, "the store may have restricted records, which it did not show "
                              "when the config was read; give the source an allow:"));
}
